#include "install/remembering.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "store/home.hpp"
#include "store/records.hpp"
#include "store/state.hpp"

namespace accelup {

std::string memory_for(const Site& site, const Order& order, const Recipe& before,
                       const Plan& plan) {
  std::string key = record_text({.recipe = order.wanted, .mirror = site.mirror}) +
                    record_text({.recipe = before}) + (site.trusts_mirror ? "trusted" : "");
  for (const char* setting : {"source", "pypi-index", "conda-channel"}) {
    key += "\n" + site.config.get(setting).value_or("");
  }
  for (const Choice& choice : plan.packages)
    key += join({"\n", choice.name, choice.version.text(), choice.variant}, " ");
  std::string name;
  for (const char byte : sha256(key).substr(0, 16))
    name += std::to_string(static_cast<uint8_t>(byte)) + "-";
  return partial_folder(site.home) + "/" + name + "resolved.json";
}

std::optional<Recipe> recall(Site& site, const std::string& memory) {
  auto record = read_record(memory);
  if (!record) return std::nullopt;
  // Someone's own mirror can gain a release at any moment, and a folder costs nothing to ask.
  const bool is_mirrored =
      site.mirror && std::ranges::any_of(record->recipe.artifacts, [](auto& one) {
        return one.source == Source::nvidia || one.source == Source::huawei;
      });
  const int64_t minutes = !is_mirrored ? 24 * 60 : transfer::is_url(*site.mirror) ? 10 : 0;
  if (site.started - disk::files().stat(memory).value_or({}).modified >= minutes * 60 ||
      minutes == 0)
    return std::nullopt;
  const bool is_stored =
      std::ranges::all_of(record->recipe.artifacts, [&](const Artifact& artifact) {
        return site.store.find(artifact, record->recipe.has_static) != nullptr;
      });
  return is_stored ? std::optional(std::move(record->recipe)) : std::nullopt;
}

void recognise_wheels(Site& site, Recipe& recipe) {
  const auto is_unfetched = [](const Artifact& one) {
    return one.source == Source::pypi && !one.sha256;
  };
  if (std::ranges::none_of(recipe.artifacts, is_unfetched)) return;
  const State state = load_state(site.home).value_or({});
  for (const auto& [name, generation] : state.generations) {
    const auto other = open_environment(site.home, state, name);
    if (!other || other->record.recipe.platform != recipe.platform) continue;
    for (const Artifact& known : other->record.recipe.artifacts) {
      Artifact* same = first_where(recipe.artifacts, [&](const Artifact& one) {
        return is_unfetched(one) && known.source == Source::pypi && known.name == one.name &&
               known.version == one.version;
      });
      if (same != nullptr && site.store.find(known, recipe.has_static) != nullptr) *same = known;
    }
  }
}

void remember(Site& site, const std::string& memory, const Recipe& recipe) {
  // Failing costs only a question to the source next time.
  if (memory.empty() || disk::make_folder(partial_folder(site.home))) return;
  disk::remove(memory);
  static_cast<void>(disk::write_file(memory, record_text({.recipe = recipe})));
}

}  // namespace accelup
