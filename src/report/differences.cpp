#include "base/text.hpp"
#include "machine/queries.hpp"
#include "report/fact_sheet.hpp"
#include "report/overview.hpp"
#include "rules/diagnose.hpp"

namespace accelup {

std::vector<Difference> differences(const Snapshot& left, const Snapshot& right,
                                    Language language) {
  std::map<std::string, Difference> all;
  const auto sheet_of = [&](const Snapshot& machine) {
    return facts_of(machine, diagnose(machine).findings, language, Comparing::machines);
  };
  for (const NamedFact& fact : sheet_of(left))
    all[fact.name] = {fact.label, fact.value, std::nullopt};
  for (const NamedFact& fact : sheet_of(right))
    all[fact.name] = {fact.label, all[fact.name].left, fact.value};
  // A package that only one side has is one difference, not one for each library that it loads.
  const auto is_one_sided = [&](const std::string& fact) {
    const std::string_view entry = before(fact, " loads ");
    return entry != fact && entry != "process" &&
           (find_entry_point(left, entry) == nullptr || find_entry_point(right, entry) == nullptr);
  };
  std::vector<Difference> found;
  for (auto& [name, difference] : all) {
    if (difference.left != difference.right && !is_one_sided(name)) {
      found.push_back(std::move(difference));
    }
  }
  return found;
}

}  // namespace accelup
