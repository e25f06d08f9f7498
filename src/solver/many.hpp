#pragma once

#include <string>
#include <vector>

#include "solver/plan.hpp"

namespace accelup {

/// Machines whose keys are equal get the same plan.
std::string plan_key(const Snapshot& machine, const Request& request);

/// One machine that stands for all with its key.
struct Sample {
  const Snapshot* machine = nullptr;
  std::string names;
  std::string path;
};

struct SharedSolution {
  Solution solution;
  /// The sample that holds the plan back most, and for which its commands are written.
  size_t lead = 0;
};

/// One set of versions that fits every sample.
SharedSolution solve_for_all(const std::vector<Sample>& samples, const Request& request);

}  // namespace accelup
