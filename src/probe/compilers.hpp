#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/snapshot.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// The GCC and Clang installations on `PATH`, and those at the `extra` paths. None is run.
std::vector<Compiler> probe_compilers(Probe& probe, const std::vector<std::string>& extra);

/// Like a shell's look-up, but past wrappers such as ccache, which hand on to the next one.
std::optional<std::string> find_compiler(const Probe& probe, const std::string& name);

}  // namespace accelup
