#pragma once

#include "cli/grammar.hpp"

// The only user of CLI11, which is slow to compile.
namespace accelup::cli {

enum class Asked : uint8_t { work, help };

/// Reads a command's words into the places that its flags are bound to.
Result<Asked> parse_flags(const CommandForm& command, Strings arguments);

}  // namespace accelup::cli
