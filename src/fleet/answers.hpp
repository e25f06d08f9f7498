#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/fleet.hpp"

namespace accelup::fleet {

/// All that is kept of one node's report.
struct NodeAnswer {
  bool is_fine = true;
  std::vector<NamedFact> facts;
  std::vector<Finding> findings;
  std::vector<std::string> troubles;
  std::vector<NodeDevice> devices;
  std::array<size_t, 3> checks{};
};

struct Question {
  Action action = Action::doctor;
  Selection selection;
};

/// From a snapshot or a paste, or for `verify` and `devices` from what their `--json` prints.
Result<NodeAnswer, Silence> read_answer(const Question& question, std::string_view text);

/// What accelup's JSON says with exit status 2, if the text is that.
std::optional<Error> error_in(std::string_view text);

/// Words that another process has chosen already.
Message as_said(std::string_view text);

}  // namespace accelup::fleet
