#include "catalog/components.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/table.hpp"

namespace accelup::catalog {
namespace {

constexpr std::string_view standard_set = "standard";

std::vector<std::string> names_in(const Row& row, std::string_view column) {
  const auto names = split(row.text(column), " ");
  return {names.begin(), names.end()};
}

}  // namespace

const std::vector<ToolkitComponent>& toolkit_components() {
  static const auto all = [] {
    std::vector<ToolkitComponent> read;
    for (const Row& row : table("nvidia/components").rows()) {
      read.push_back({.name = std::string(row.text("name")),
                      .alias = std::string(row.text("alias")),
                      .since = row.version("since").value_or(Version()),
                      .is_standard = row.text("standard") == "yes",
                      .needs = names_in(row, "needs"),
                      .wheel = std::string(row.text("wheel")),
                      .wheel_since = row.version("wheel_since"),
                      .conda = names_in(row, "conda"),
                      .conda_static = names_in(row, "conda_static")});
    }
    return read;
  }();
  return all;
}

const ToolkitComponent* find_component(std::string_view name) {
  const std::string dashed = replace_all(to_lower(name), "_", "-");
  return first_where(toolkit_components(), [&](const ToolkitComponent& known) {
    return dashed == replace_all(known.name, "_", "-") || dashed == known.alias ||
           (!known.wheel.empty() && before(dashed, "-cu1") == known.wheel);
  });
}

Result<std::vector<std::string>> component_names(const std::vector<std::string>& typed) {
  std::vector<std::string> names;
  for (const std::string& word : typed) {
    const std::string_view name = trim(word);
    const ToolkitComponent* known = find_component(name);
    if (known == nullptr && name != standard_set) {
      std::vector<std::string> spellings;
      std::vector<std::string> aliases;
      for (const ToolkitComponent& other : toolkit_components()) {
        append(spellings, {other.name, other.alias});
        aliases.push_back(other.alias);
      }
      const auto nearest = name == "runtime" ? "cudart" : nearest_name(name, spellings);
      const ToolkitComponent* meant = nearest ? find_component(*nearest) : nullptr;
      return Error{msg("usage.unknown_component", {{"name", word}}),
                   meant != nullptr
                       ? msg("usage.did_you_mean", {{"name", meant->name}})
                       : msg("usage.known_components", {{"names", join(aliases, ", ")}})};
    }
    add_once(names, known != nullptr ? known->name : std::string(name));
  }
  return names;
}

std::vector<const ToolkitComponent*> components_for(const Version& cuda,
                                                    const std::vector<std::string>& names) {
  std::vector<std::string> wanted = names;
  for (const ToolkitComponent& known : toolkit_components()) {
    if (known.is_standard && (names.empty() || has(names, standard_set))) {
      add_once(wanted, known.name);
    }
  }
  for (size_t index = 0; index < wanted.size(); ++index) {
    const ToolkitComponent* known = find_component(wanted[index]);
    if (known == nullptr) continue;
    for (const std::string& need : known->needs) add_once(wanted, need);
  }
  std::vector<const ToolkitComponent*> chosen;
  for (const ToolkitComponent& known : toolkit_components()) {
    if (has(wanted, known.name) && known.since <= cuda) chosen.push_back(&known);
  }
  return chosen;
}

}  // namespace accelup::catalog
