#pragma once

#include <string>
#include <vector>

#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

// Where fixes differ on Windows. `rules/fixes.hpp` leads here.
namespace accelup::fix {

/// Takes a folder out of `PATH`, or clears any other variable: where it is stored, and in this
/// terminal.
std::vector<FixStep> remove_on_windows(const Snapshot& machine, const std::string& variable,
                                       const std::string& entry);

/// Puts a toolkit's programs and DLLs first on this terminal's `PATH`.
FixStep put_on_path(const CudaToolkit& toolkit, Message text);
/// Also points `CUDA_PATH` at it, and any `CUDA_HOME`.
std::vector<FixStep> switch_on_windows(const Snapshot& machine, const CudaToolkit& toolkit,
                                       const Message& text);

/// Makes the steps of a finding about a Windows machine, and of its consequences, PowerShell's.
void suit_to_system(const Snapshot& machine, Finding& finding);

}  // namespace accelup::fix

namespace accelup {

/// On a Windows machine.
bool is_on_path(const Snapshot& machine, const std::string& folder);

}  // namespace accelup
