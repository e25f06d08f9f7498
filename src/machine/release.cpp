#include "machine/release.hpp"

namespace accelup {

std::string_view release_number() { return ACCELUP_VERSION; }
std::string_view release_date() { return ACCELUP_DATE; }

}  // namespace accelup
