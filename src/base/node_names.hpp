#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Lists of machines, as Slurm and pdsh write them.
namespace accelup {

inline constexpr size_t most_nodes = 100'000;

/// `gpu[01-03,7],login` as five names. Nothing if a range is malformed, or there are too many.
std::optional<std::vector<std::string>> expand_names(std::string_view list);
/// The reverse, for names that are sorted.
std::string fold_names(const std::vector<std::string>& names);
/// Numbers go by their value, so `gpu2` is before `gpu10`.
bool is_named_before(std::string_view left, std::string_view right);

}  // namespace accelup
