#include "cli/planning.hpp"

#include "base/lists.hpp"
#include "base/node_names.hpp"
#include "base/text.hpp"
#include "fleet/gather.hpp"
#include "report/page.hpp"
#include "report/plan_files.hpp"
#include "report/plan_text.hpp"
#include "report/wording.hpp"
#include "solver/many.hpp"
#include "transfer/transfer.hpp"

namespace accelup::cli {
namespace {

/// A plan is pasted into issues and committed as a file.
void hide_passwords(Plan& plan) {
  for (PipStep& step : plan.pip_steps) {
    if (!step.index || transfer::without_credentials(*step.index) == *step.index) continue;
    step.index = transfer::without_credentials(*step.index);
    plan.notes.push_back(msg("device_fit.password_left_out"));
  }
}

bool is_same_platform(const System& one, const System& other) {
  return one.os == other.os && one.architecture == other.architecture;
}

/// One note for each other list of commands that some nodes need, as for another chip or processor.
std::vector<Message> other_commands(std::vector<SamplePlan> plans, PlanContext context) {
  const Sample& lead = *plans.front().sample;
  std::vector<std::pair<std::vector<std::string>, std::vector<std::string>>> lists;
  for (auto& [sample, plan] : plans) {
    hide_passwords(plan);
    const bool is_alike = is_same_platform(sample->machine->system, lead.machine->system) &&
                          native_specs(plan) == native_specs(plans.front().plan);
    context.from = is_alike ? lead.path : sample->path;
    auto commands = commands_of(*sample->machine, plan, context, PythonTool::pip);
    for (const std::string& script : plan.scripts)
      commands.insert(commands.begin(), "source " + shell_quoted(script));
    auto* same = first_where(lists, [&](auto& list) { return list.first == commands; });
    if (same == nullptr)
      same = &lists.emplace_back(std::move(commands), std::vector<std::string>());
    same->second.push_back(sample->names);
  }
  std::vector<Message> notes;
  for (size_t index = 1; index < lists.size(); ++index) {
    notes.push_back(msg("fleet.run_instead", {{"names", join(lists[index].second, ",")},
                                              {"commands", join(lists[index].first, " && ")}}));
  }
  return notes;
}

}  // namespace

void forget_for_format(Snapshot& machine, const Options& options) {
  if (options.format == "dockerfile") as_image(machine, options.given);
  if (options.format) machine.compilers.clear();
}

PlanContext context_for(const Options& options, const Request& request, const Snapshot& machine) {
  PlanContext context{
      .given = options.given, .from = options.from, .components = request.components};
  if (options.focus.python && machine.python.is_known())
    context.python = machine.python->interpreter;
  return context;
}

Result<Answer> answer_with(const Snapshot& machine, SystemPlan system, const PlanContext& context,
                           const Options& options, text::Style style) {
  if (const auto* conflict = std::get_if<Conflict>(&system.solution)) {
    return Answer{options.wants_json ? json::plan(*conflict) : text::conflict(*conflict, style),
                  false};
  }
  Plan& plan = std::get<Plan>(system.solution);
  hide_passwords(plan);
  const PlanCommands commands = commands_for(machine, system, context);
  if (!options.format) {
    return Answer{options.wants_json ? json::plan(plan, commands)
                                     : text::plan(machine, plan, commands, style)};
  }
  const auto file = plan_file(*options.format, machine, plan, context);
  if (!file) return file.error();
  return Answer{options.wants_json ? json::plan(plan, commands, *file) : *file};
}

Result<Answer> plan_for_folder(const Options& options, const Request& request,
                               const std::string& folder, text::Style style) {
  if (options.wants_system) return Error{msg("fleet.no_system_plan")};
  const auto found = fleet::kinds_in_folder(folder, [&](Snapshot& machine) -> Result<std::string> {
    auto given = apply_overrides(std::move(machine), options.given);
    if (!given) return given.error();
    machine = std::move(*given);
    forget_for_format(machine, options);
    return plan_key(machine, request);
  });
  if (!found) return found.error();
  std::vector<Sample> samples;
  size_t count = 0;
  for (const fleet::NodeKind& kind : found->kinds) {
    samples.push_back({&kind.machine, fold_names(kind.names), kind.path});
    count += kind.names.size();
  }
  const SharedSolution shared = solve_for_all(samples, request);
  if (const auto* conflict = std::get_if<Conflict>(&shared))
    return answer_with({}, {*conflict}, {}, options, style);

  const auto& plans = std::get<std::vector<SamplePlan>>(shared);
  auto [lead, plan] = plans.front();
  PlanContext context = context_for(options, request, *lead->machine);
  context.from = lead->path;
  std::vector<Message> notes = other_commands(plans, context);
  if (options.format && !notes.empty()) return Error{msg("fleet.no_one_file"), notes.front()};
  append(notes, found->left_out);
  plan.notes.insert(plan.notes.begin(), notes.begin(), notes.end());
  auto answer = answer_with(*lead->machine, {std::move(plan)}, context, options, style);
  if (!answer || options.wants_json || options.format) return answer;
  const Message heading = msg("fleet.plan_heading", {{"nodes", words(fleet::nodes_counted(count))},
                                                     {"names", lead->names}});
  answer->output.insert(0, Page(false).add(heading).end_line().text());
  return answer;
}

}  // namespace accelup::cli
