#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "machine/python.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// The interpreter that `--python` names: a file, an environment's folder or a command.
Result<std::string> find_named_interpreter(const Probe& probe, const std::string& name);
/// What a pyenv shim would start, or the program itself if it is no shim.
std::optional<std::string> behind_any_shim(const Probe& probe, const std::string& program);
/// The interpreter of the active environment, or the first on `PATH`.
std::optional<std::string> find_active_interpreter(const Probe& probe);

/// Works out an interpreter's version, kind and `sys.path` from its files, as `site.py` would.
/// The lists of packages stay empty.
PythonEnvironment read_environment(Probe& probe, const std::string& interpreter);

}  // namespace accelup
