#pragma once

#include <string>
#include <string_view>

// Paths are byte strings under the rules of the machine that they describe, which need not be the
// one that accelup runs on. That is why `std::filesystem::path` is not used.
namespace accelup::path {

/// `name` alone if it is absolute.
std::string join(std::string_view folder, std::string_view name);
std::string parent(std::string_view path);
std::string name(std::string_view path);
/// Drops `.`, doubled and trailing separators. Keeps `..`, whose meaning depends on links.
std::string tidy(std::string_view path);
bool is_inside(std::string_view path, std::string_view folder);
bool has_component(std::string_view path, std::string_view component);

}  // namespace accelup::path
