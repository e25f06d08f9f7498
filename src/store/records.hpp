#pragma once

#include <string>

#include "base/result.hpp"
#include "environment/recipe.hpp"

namespace accelup {

/// In an environment's root.
inline constexpr const char* record_file = "accelup-environment.json";

std::string record_text(const Record& record);
Result<Record> read_record(const std::string& file);

/// Whether it is safe as one name in a path, and as an argument.
bool is_plain_name(std::string_view text);
/// Whether it stays below the folder that it is relative to.
bool is_plain_relative(std::string_view path);

}  // namespace accelup
