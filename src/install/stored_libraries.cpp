#include "install/stored_libraries.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "install/entering.hpp"
#include "store/home.hpp"
#include "store/state.hpp"

namespace accelup {
namespace {

/// The one that `run` takes by itself comes first.
std::vector<Environment> environments_of(const Host& host) {
  const auto home = find_home(host);
  const auto state = home ? load_state(*home) : home.error();
  if (!state) return {};
  std::vector<Environment> environments;
  for (const auto& [name, generation] : state->generations) {
    if (auto opened = open_environment(*home, *state, name))
      environments.push_back(std::move(*opened));
  }
  if (const auto usual = choose_environment(host, std::nullopt, std::nullopt)) {
    std::ranges::stable_partition(environments, [&](auto& one) { return one.name == usual->name; });
  }
  return environments;
}

std::vector<std::string> library_folders(const Host& host, const Environment& environment) {
  std::vector<std::string> folders;
  for (const Assignment& assignment : activation(environment, {}, {})) {
    if (assignment.name != (host.is_windows ? "PATH" : "LD_LIBRARY_PATH")) continue;
    const std::string list = assignment.value.value_or("");
    for (const std::string_view entry : split(list, host.is_windows ? ";" : ":")) {
      folders.push_back(host.is_windows ? path::portable(entry) : std::string(entry));
    }
  }
  return folders;
}

}  // namespace

std::vector<StoredLibrary> find_stored_libraries(const Host& host,
                                                 const std::vector<std::string>& names) {
  // From inside one, another would bring what is missing and lose what is there.
  if (names.empty() || !host.variable(active_variable).value_or("").empty()) return {};
  std::vector<StoredLibrary> found;
  for (const Environment& environment : environments_of(host)) {
    for (const std::string& folder : library_folders(host, environment)) {
      for (const std::string& name : names) {
        // A library that is asked for by its path is not searched for.
        if (contains_any(name, {"/", "\\"})) continue;
        const std::string file = path::join(folder, name);
        if (host.files->is_file(file)) found.push_back({environment.name, name, file});
      }
    }
  }
  return found;
}

}  // namespace accelup
