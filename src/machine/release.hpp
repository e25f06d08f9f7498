#pragma once

#include <string_view>

namespace accelup {

/// accelup's own version.
std::string_view release_number();
std::string_view release_date();

}  // namespace accelup
