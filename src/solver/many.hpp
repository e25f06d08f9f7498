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

struct SamplePlan {
  const Sample* sample = nullptr;
  Plan plan;
};

/// The plans have the same versions, though the files may differ by chip or processor. The first is
/// of the sample that holds them back most, and has the notes of all.
using SharedSolution = std::variant<std::vector<SamplePlan>, Conflict>;

/// One set of versions that fits every sample.
SharedSolution solve_for_all(const std::vector<Sample>& samples, const Request& request);

}  // namespace accelup
