#pragma once

#include <string>

#include "machine/snapshot.hpp"

namespace accelup {

/// A feature file for Kubernetes' Node Feature Discovery: one `label=value` on each line.
std::string node_labels(const Snapshot& machine);

}  // namespace accelup
