#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "machine/snapshot.hpp"

namespace accelup {

inline constexpr int snapshot_schema = 1;
inline constexpr size_t snapshot_size_limit = size_t{32} << 20U;
inline constexpr size_t snapshot_depth_limit = 32;

/// Gives the text to store for a string, knowing the name of the field that holds it.
using Rewrite = std::function<std::string(std::string_view field, const std::string& text)>;

enum class Layout : uint8_t { indented, one_line };

std::string write_snapshot(const Snapshot& machine, const Rewrite& rewrite = {},
                           Layout layout = Layout::indented);

/// Reads UTF-8 JSON, or the JSON block of a Markdown report. Unknown fields are ignored and absent
/// ones take their defaults, so that adding a field needs no new schema.
Result<Snapshot> read_snapshot(std::string_view text);

}  // namespace accelup
