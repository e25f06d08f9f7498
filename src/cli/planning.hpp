#pragma once

#include <string>

#include "cli/commands.hpp"
#include "report/plan_commands.hpp"
#include "solver/system.hpp"

// What a plan for one machine and a plan for a folder of them share.
namespace accelup::cli {

/// What a file for another tool is not made for.
void forget_for_format(Snapshot& machine, const Options& options);
PlanContext context_for(const Options& options, const Request& request, const Snapshot& machine);
Result<Answer> answer_with(const Snapshot& machine, SystemPlan system, const PlanContext& context,
                           const Options& options, text::Style style);

Result<Answer> plan_for_folder(const Options& options, const Request& request,
                               const std::string& folder, text::Style style);

}  // namespace accelup::cli
