#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/overrides.hpp"
#include "solver/plan.hpp"
#include "solver/system.hpp"

// A plan as lines for a shell.
namespace accelup {

/// What the user said besides the specs, which the printed commands must say again.
struct PlanContext {
  Overrides given;
  std::optional<std::string> from;
  std::optional<std::string> python;  ///< The interpreter that `--python` came to.
  std::vector<std::string> components;
};

/// For a POSIX shell, or on Windows for cmd and PowerShell alike.
std::string command_line(const std::vector<std::string>& words, Os os);

/// `cuda@12.4.1`, `cudnn@9.10.2.21+cuda12` and the like, for what pip does not install.
std::vector<std::string> native_specs(const Plan& plan);

enum class PythonTool : uint8_t { pip, uv };

/// `accelup install` for the native packages, and then the tool for the Python ones.
std::vector<std::string> commands_of(const Snapshot& machine, const Plan& plan,
                                     const PlanContext& context, PythonTool tool);

/// What to run for a plan.
struct PlanCommands {
  std::vector<std::string> usual;
  std::vector<std::string> with_uv;
};

/// With `--system`, the package manager's come first.
PlanCommands commands_for(const Snapshot& machine, const SystemPlan& system,
                          const PlanContext& context);

}  // namespace accelup
