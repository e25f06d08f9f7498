#pragma once

#include "solver/plan.hpp"
#include "solver/problem.hpp"

// From the search's result to what a user is told.
namespace accelup::solver {

Plan plan_of(const Snapshot& machine, const Request& request, const Problem& problem,
             const Picks& picks);
Message reason_for(const Pick& pick, const Problem& problem, const Picks& picks);
std::vector<PipStep> pip_steps_for(const Problem& problem, const Picks& picks,
                                   const std::optional<std::string>& torch_index);
std::vector<Message> notes_on(const Snapshot& machine, const Problem& problem, const Picks& picks);
/// Adds `gcc`, or names an installed compiler, where nvcc does not accept the default one.
void settle_host_compiler(const Snapshot& machine, const Problem& problem, const Version& cuda,
                          Plan& plan);

struct PythonRange {
  std::optional<Version> oldest;
  std::optional<Version> newest;
};
PythonRange python_range(const Picks& picks);
/// The target's, or else one that all of the builds support.
Version python_for(const Problem& problem, const Picks& picks);

/// On the builds for AMD, Ascend and Intel.
std::vector<Message> device_notes(const Problem& problem, const Picks& picks);
/// What else an AMD GPU can do where PyTorch's indexes have nothing for it.
std::vector<Message> ways_for_amd(const Device& gpu);

/// A problem with no solution, less every spec and fact that it can lose and still have none.
Problem smallest_conflict(Problem problem);
Conflict describe_conflict(const Problem& problem);
/// Changes of one thing each that give the problem a plan. `core` is its smallest conflict.
std::vector<Message> ways_out_of(const Problem& problem, const Problem& core);
/// The same problem under another driver, or under none.
Problem with_driver(Problem problem, const std::optional<Version>& driver);

}  // namespace accelup::solver
