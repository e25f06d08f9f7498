#pragma once

#include "checks/verify.hpp"
#include "environment/recipe.hpp"

namespace accelup {

enum class Thoroughness : uint8_t { quick, whole };

/// Chooses the checks of the driver and of what an environment holds, so that no fault elsewhere
/// on the machine counts against it.
bool proves_environment(const std::string& id, const Snapshot& machine,
                        const Environment& environment, Thoroughness thoroughness);

/// False if all that it has is for AMD, Ascend or Intel.
bool is_for_cuda(const Environment& environment);
/// The vendor without whose device such an environment has nothing to prove, if there is one.
std::string vendor_needed_by(const Environment& environment);

/// Why what was installed for `target` cannot be tried on the `real` machine's devices.
std::optional<Message> why_not_provable(const Snapshot& real, const Snapshot& target,
                                        const Environment& environment, bool is_described);
/// A proof that says nothing about what was installed gives a reason instead.
Verification verification_of(Proof proof, const Environment& environment);

}  // namespace accelup
