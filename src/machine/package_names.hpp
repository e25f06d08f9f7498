#pragma once

#include <string>
#include <string_view>

#include "machine/python.hpp"

// What the name and version of a Python distribution tell.
namespace accelup {

/// Lower case, with each run of `-`, `_` and `.` as one hyphen.
std::string normalized_name(std::string_view name);
/// Normalized, of a requirement such as `jax[cuda12]>=0.4`.
std::string name_in_requirement(std::string_view requirement);
/// Whether a distribution is worth naming in a report about accelerators.
bool bears_on_accelerators(std::string_view name);
/// Sets the back end and CUDA release that a tag like `+cu126` or `+cpu` names.
void read_local_tag(Framework& framework);

}  // namespace accelup
