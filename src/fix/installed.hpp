#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "install/distributions.hpp"

// Python's record of what is installed, as far as replacing a distribution needs it.
namespace accelup::fix {

/// Its files, relative to its site, as in `cv2/__init__.py` or `../../../bin/f2py`. None without
/// a `RECORD`.
std::vector<std::string> recorded_files(const Installed& distribution);

/// Where such a file lies. Empty if that is outside the environment which holds the site.
std::string place_of(const std::string& site, const std::string& recorded);

}  // namespace accelup::fix
