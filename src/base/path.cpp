#include "base/path.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"

namespace accelup::path {

std::string join(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  std::string joined(folder);
  if (!joined.ends_with('/') && !name.empty()) joined += '/';
  return joined.append(name);
}

std::string parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string tidy(std::string_view path) {
  std::string tidied = path.starts_with('/') ? "/" : "";
  for (const std::string_view component : split(path, "/")) {
    if (component != ".") tidied = join(tidied, component);
  }
  return tidied.empty() ? "." : tidied;
}

bool is_inside(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.size() > folder.size() && path.starts_with(folder) &&
         (folder.ends_with('/') || path[folder.size()] == '/');
}

bool has_component(std::string_view path, std::string_view component) {
  return has(split(path, "/"), component);
}

}  // namespace accelup::path
