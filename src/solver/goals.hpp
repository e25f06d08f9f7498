#pragma once

#include <string>
#include <vector>

#include "machine/snapshot.hpp"

namespace accelup {

struct Goal {
  Message label;
  std::vector<std::string> specs;
};

/// What `setup` offers on a machine, the likeliest first.
std::vector<Goal> goals(const Snapshot& machine);

}  // namespace accelup
