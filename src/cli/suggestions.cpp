#include "cli/suggestions.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "checks/verify.hpp"
#include "solver/request.hpp"
#include "store/config.hpp"
#include "store/home.hpp"
#include "store/state.hpp"

namespace accelup::cli {

Strings package_names(const Strings& /*earlier*/) { return spec_names(); }

Strings finding_ids(const Strings& /*earlier*/) {
  Strings ids;
  for (const Rule& rule : all_rules()) add_once(ids, rule.id);
  return ids;
}

Strings check_ids(const Strings& /*earlier*/) {
  Strings ids;
  for (const auto& [id, about] : list_checks({}).value_or({})) {
    add_once(ids, before(id, "."));
    add_once(ids, id);
  }
  return ids;
}

Strings environment_names(const Strings& /*earlier*/) {
  const auto host = open_host(std::nullopt);
  const auto home = host ? find_home(*host) : host.error();
  Strings names;
  if (!home) return names;
  for (const auto& [name, generation] : load_state(*home).value_or({}).generations)
    names.push_back(name);
  return names;
}

Strings setting_names(const Strings& earlier) {
  if (earlier.size() == 1 && is_one_of(earlier.front(), {"get", "set", "unset"}))
    return config_keys();
  if (!earlier.empty()) return {};
  Strings names = config_keys();
  names.emplace_back("unset");
  return names;
}

}  // namespace accelup::cli
