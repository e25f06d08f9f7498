#include "fix/installed.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "host/disk.hpp"

namespace accelup::fix {
namespace {

constexpr size_t record_limit = size_t{64} << 20U;

/// The first cell of a row of CSV. The other two never hold a quote.
std::string path_in(std::string_view row) {
  if (!row.starts_with('"')) return std::string(before(row, ","));
  return replace_all(row.substr(1, row.rfind('"') - 1), "\"\"", "\"");
}

}  // namespace

std::vector<std::string> recorded_files(const Installed& distribution) {
  const std::string record = disk::files().text(distribution.about + "/RECORD", record_limit);
  std::vector<std::string> files;
  for (const std::string_view row : lines_of(record)) {
    const std::string file = path_in(row);
    files.push_back(path::is_windows(distribution.site) ? replace_all(file, "\\", "/") : file);
  }
  if (files.empty()) return files;
  disk::walk(distribution.about, [&](const std::string& name) {
    files.push_back(path::name(distribution.about) + "/" + name);
    return std::optional<Error>();
  });
  return files;
}

std::string place_of(const std::string& site, const std::string& recorded) {
  std::string place = site;
  std::string prefix = path::parent(path::parent(site));
  if (!path::is_windows(site)) prefix = path::parent(prefix);
  if (path::is_absolute(recorded)) {
    const bool is_plain = !path::has_component(recorded, "..");
    return is_plain && path::is_inside(recorded, prefix) ? path::tidy(recorded) : "";
  }
  for (const std::string_view part : split(recorded, "/")) {
    if (part != ".") place = part == ".." ? path::parent(place) : path::join(place, part);
  }
  return path::is_inside(place, prefix) ? place : "";
}

}  // namespace accelup::fix
