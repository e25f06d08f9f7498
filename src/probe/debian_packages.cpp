#include "probe/debian_packages.hpp"

#include "base/lists.hpp"

namespace accelup {

std::vector<DebianPackage> debian_packages(const Probe& probe, Words prefixes) {
  const std::string database = "\n" + probe.files().text("/var/lib/dpkg/status");
  const std::string_view mark = "\nPackage: ";
  std::vector<DebianPackage> packages;
  for (auto rest = after(database, mark); !rest.empty(); rest = after(rest, mark)) {
    if (!starts_with_any(rest, prefixes)) continue;
    const std::string_view record = before(rest, "\n\n");
    const std::string name(before(record, "\n"));
    const std::string status = value_of(record, "Status", ':').value_or(" installed");
    if (contains_any(status, {"config-files", "not-installed"}) ||
        first_where(packages, [&](auto& other) { return other.name == name; }) != nullptr) {
      continue;
    }
    const std::string version = value_of(record, "Version", ':').value_or("");
    packages.push_back(
        {name, Version::parse_leading(contains(version, ":") ? after(version, ":") : version),
         !contains_any(status, {"half-", "unpacked"})});
  }
  return packages;
}

std::vector<std::string> files_of(const Probe& probe, const DebianPackage& package) {
  std::vector<std::string> paths;
  for (const char* architecture : {"", ":amd64", ":arm64"}) {
    const std::string list =
        probe.files().text("/var/lib/dpkg/info/" + package.name + architecture + ".list");
    for (const std::string_view line : lines_of(list)) paths.emplace_back(line);
  }
  return paths;
}

}  // namespace accelup
