#pragma once

#include <string>
#include <vector>

#include "report/plan_commands.hpp"
#include "report/text.hpp"
#include "solver/plan.hpp"

namespace accelup {

namespace text {

std::string conflict(const Conflict& conflict, Style style);
std::string plan(const Snapshot& machine, const Plan& plan, const PlanCommands& commands,
                 Style style);

}  // namespace text

namespace json {

/// `file` is the plan in the format that was asked for.
std::string plan(const Solution& solution, const PlanCommands& commands = {},
                 const std::optional<std::string>& file = std::nullopt);

}  // namespace json
}  // namespace accelup
