#include "checks/selection.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace accelup {

bool selects(std::string_view word, std::string_view id) {
  if (word.ends_with(".*")) word.remove_suffix(2);
  return contains("." + std::string(id) + ".", "." + to_lower(word) + ".");
}

std::optional<Error> check_words(const std::vector<std::string>& words,
                                 const std::vector<std::string>& ids) {
  for (const std::string& word : words) {
    if (std::ranges::any_of(ids, [&](auto& id) { return selects(word, id); })) continue;
    std::vector<std::string> groups;
    std::vector<std::string> names = ids;
    for (const std::string& id : ids) {
      add_once(groups, std::string(before(id, ".")));
      for (const std::string_view part : split(id, ".")) names.emplace_back(part);
    }
    const auto nearest = nearest_name(word, names);
    return Error{msg("work.unknown_name", {{"name", word}}),
                 nearest ? msg("usage.did_you_mean", {{"name", *nearest}})
                         : msg("work.groups", {{"names", join(groups, ", ")}})};
  }
  return std::nullopt;
}

}  // namespace accelup
