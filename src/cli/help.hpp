#pragma once

#include <string>

#include "cli/grammar.hpp"

namespace accelup::cli {

std::string overall_help(const Grammar& grammar);
std::string help_for(const CommandForm& command);
/// `accelup(1)`, in roff.
std::string man_page(const Grammar& grammar);

}  // namespace accelup::cli
