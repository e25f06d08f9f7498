#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "rules/finding.hpp"

namespace accelup {

/// A message as a sentence. The bytes of its arguments are as they were: each format escapes them.
/// A key that this release lacks, as in a newer one's snapshot, is shown with its arguments.
std::string words(const Message& message);

/// A step as a line for a POSIX shell, if it is one that a shell can do.
std::optional<std::string> shell_command(const FixStep& step);

std::string name_of(Severity severity);

}  // namespace accelup
