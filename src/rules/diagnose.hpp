#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "machine/snapshot.hpp"
#include "rules/finding.hpp"
#include "rules/rule.hpp"

namespace accelup {

struct Skipped {
  std::string id;
  Message reason;
};

struct Diagnosis {
  std::vector<Finding> findings;  ///< The most severe first.
  std::vector<Skipped> skipped;

  [[nodiscard]] size_t count(Severity severity) const;
};

struct Selection {
  std::vector<std::string> only;
  std::vector<std::string> skip;
};

/// From the kernel up, which is also the order of findings of one severity.
const Rules& all_rules();

/// An error if the selection has an id that no rule has.
std::optional<Error> check_selection(const Selection& selection);

Diagnosis diagnose(const Snapshot& machine, const Selection& selection = {});

}  // namespace accelup
