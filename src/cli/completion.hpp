#pragma once

#include <string>
#include <string_view>

#include "cli/grammar.hpp"

namespace accelup::cli {

/// The scripts of `completions` call `accelup __complete WORD... PARTIAL`, so they never go stale.
inline constexpr std::string_view completion_argument = "__complete";

/// One line for each way to finish the last word: the word, a tab, and what it means. With no
/// lines the shell offers files.
std::string completions_for(Strings typed);

}  // namespace accelup::cli
