#pragma once

#include "cli/grammar.hpp"

// Values for a shell to offer.
namespace accelup::cli {

Strings package_names(const Strings& earlier);
Strings finding_ids(const Strings& earlier);
Strings check_ids(const Strings& earlier);
Strings environment_names(const Strings& earlier);
Strings setting_names(const Strings& earlier);

}  // namespace accelup::cli
