#include "store/builds.hpp"

#include <ctime>

#include "base/path.hpp"
#include "host/disk.hpp"

namespace accelup {

std::vector<std::string> idle_builds(const std::string& home, int64_t days) {
  constexpr int64_t day = int64_t{24} * 3600;
  std::vector<std::string> folders;
  for (const std::string& folder : disk::files().matching(home + "/builds", "")) {
    const auto log = disk::files().stat(folder + "/build.log");
    if (!log || !disk::is_taken(folder + "/scripts/trial.cu")) continue;
    const int64_t idle = std::time(nullptr) - log->modified;
    if (idle >= days * day && !disk::Lock::is_held(lock_of_build(folder)))
      folders.push_back(folder);
  }
  return folders;
}

std::optional<Error> point_current_link(const std::string& home, const std::string& name,
                                        uint32_t generation) {
  const std::string link = current_link(home, name);
  const std::string target = std::to_string(generation);
  if (disk::files().read_link(link) == target) return std::nullopt;
  const std::string draft = path::parent(link) + "/." + target + ".current";
  disk::remove(draft);
  if (auto error = disk::make_link(target, draft)) return error;
  return disk::move(draft, link);
}

std::optional<Error> update_current_links(const std::string& home, const State& state) {
  for (const auto& [name, generation] : state.generations) {
    if (!disk::is_taken(current_link(home, name))) continue;
    if (auto error = point_current_link(home, name, generation)) return error;
  }
  return std::nullopt;
}

}  // namespace accelup
