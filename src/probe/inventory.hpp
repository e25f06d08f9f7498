#pragma once

#include <vector>

#include "machine/snapshot.hpp"
#include "probe/distributions.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// Fills in `library_files` and `components`: every vendor library and OpenCV that can be found.
void take_inventory(Probe& probe, const std::vector<Distribution>& distributions,
                    Snapshot& machine);

/// Gives each file that the entry points load or hide its package, product and version.
void identify_loaded_files(Probe& probe, const std::vector<Distribution>& distributions,
                           Snapshot& machine);

}  // namespace accelup
