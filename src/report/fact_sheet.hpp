#pragma once

#include <string>
#include <vector>

#include "machine/snapshot.hpp"
#include "report/language.hpp"
#include "rules/finding.hpp"

namespace accelup {

struct NamedFact {
  std::string name;  ///< In English, for scripts to match on.
  std::string label;
  std::string value;
};

/// Between a cluster's nodes, which devices a job was given makes no difference.
enum class Comparing : uint8_t { machines, nodes };

/// A machine's facts under names that mean the same on another, the most telling first.
std::vector<NamedFact> facts_of(const Snapshot& machine, const std::vector<Finding>& findings,
                                Language language, Comparing comparing);

/// `8 × NVIDIA H100 (sm_90), NVIDIA T4 (sm_75)`
std::string counted(const std::vector<std::string>& names);

}  // namespace accelup
