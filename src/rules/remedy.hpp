#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "rules/diagnose.hpp"
#include "rules/finding.hpp"

// A finding's fix, divided between `accelup fix` and the user.
namespace accelup {

struct RemedyStep {
  enum class Status : uint8_t {
    planned,
    done,
    unneeded,  ///< It turned out to change nothing, or an earlier step removed the fault.
    failed,
    left,  ///< For the user to do.
  };

  FixStep step;
  Status status = Status::left;
  std::optional<Message> obstacle;  ///< Why a kind of step that accelup can do is left, or failed.
};

struct Remedy {
  Finding finding;
  std::vector<RemedyStep> steps;

  [[nodiscard]] bool has(RemedyStep::Status status) const {
    return std::ranges::count(steps, status, &RemedyStep::status) > 0;
  }
};

/// What `fix` did, or would do.
struct FixReport {
  std::vector<Remedy> remedies;
  std::vector<Message> notes;
  bool is_dry_run = false;
  bool has_changed = false;
  /// What the doctor finds afterwards, where anything was tried.
  std::optional<Snapshot> machine_after;
  Diagnosis diagnosis;  ///< The latest.
};

}  // namespace accelup
