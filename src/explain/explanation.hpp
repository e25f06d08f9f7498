#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "explain/clue.hpp"
#include "explain/log_text.hpp"
#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

namespace accelup::explain {

enum class Standing : uint8_t {
  confirmed,  ///< The machine shows it.
  certain,    ///< The log names it.
  possible,
  unseen,  ///< Possible, but the doctor's rule for it found nothing.
};

struct Cause {
  std::string id;
  Standing standing = Standing::possible;
  double weight = 0;
  std::vector<size_t> clues;  ///< Places in the explanation's list.
  /// What confirmed it. If the doctor did not raise it, it has no fix of its own.
  std::optional<Finding> finding;
};

struct RuledOut {
  std::string id;
  Message reason;
};

enum class MachineUse : uint8_t {
  none,
  consulted,
  foreign,  ///< The log cannot have come from it, so it was left out.
};

struct Explanation {
  std::vector<Clue> clues;    ///< Only those that matter, in the order of the log.
  std::vector<Cause> causes;  ///< The likeliest first, and five at most.
  std::vector<RuledOut> ruled_out;
  MachineUse machine = MachineUse::none;
  std::vector<std::string> other_errors;  ///< The ids of the doctor's errors that are no cause.
};

/// Ranks the causes of what a LogReader found. A null machine leaves it to the log alone.
Explanation judge(LogFacts log, const Snapshot* machine);

}  // namespace accelup::explain
