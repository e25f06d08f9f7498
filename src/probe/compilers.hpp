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

/// The file that starting a program comes to, through links and through scripts that start
/// another program of the same name.
std::string program_behind(const Probe& probe, const std::string& program);
/// The folder above the `bin` that really holds a toolkit's compiler.
std::string toolkit_root_of(const Probe& probe, const std::string& program);

/// The distribution's GCC releases that were installed without their C++ half.
std::vector<std::string> find_gcc_without_cxx(const Probe& probe);

}  // namespace accelup
