#pragma once

#include <optional>
#include <string>

#include "machine/snapshot.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// Reads a folder as a CMake build folder, a folder with one in `build/`, or OpenCV's source.
std::optional<Build> probe_build(const Probe& probe, const std::string& folder);

/// The compiler that a build was told to give nvcc.
std::optional<std::string> configured_host_compiler(const Probe& probe, const Build& build);

/// From `opencv2/core/version.hpp` under an include folder.
std::optional<Version> opencv_header_version(const Probe& probe, const std::string& include_folder);

/// The version that a header spells in several macros, given in order. The first two are required.
std::optional<Version> version_from_macros(std::string_view header,
                                           const std::vector<std::string>& macros);

}  // namespace accelup
