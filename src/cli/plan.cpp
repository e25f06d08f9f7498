#include "base/node_names.hpp"
#include "cli/commands.hpp"
#include "cli/request.hpp"
#include "fleet/gather.hpp"
#include "report/page.hpp"
#include "report/plan_files.hpp"
#include "report/plan_text.hpp"
#include "report/wording.hpp"
#include "solver/many.hpp"
#include "solver/system.hpp"
#include "transfer/transfer.hpp"

namespace accelup::cli {
namespace {

Result<Request> request_of(const Host& host, const Options& options) {
  if (options.wants_system && !options.components.empty()) {
    return Error{msg("system.no_components"), msg("system.components_hint")};
  }
  const auto config = load_config(host);
  if (!config) return config.error();
  auto request = request_from(options, *config, options.words);
  if (!request || !request->specs.empty()) return request;
  if (!options.wants_system) return Error{msg("spec.none"), msg("spec.example")};
  request->specs = {{"cuda", ""}, {"cudnn", ""}};
  return request;
}

/// A plan is pasted into issues and committed as a file.
void hide_passwords(Plan& plan) {
  for (PipStep& step : plan.pip_steps) {
    if (!step.index || transfer::without_credentials(*step.index) == *step.index) continue;
    step.index = transfer::without_credentials(*step.index);
    plan.notes.push_back(msg("device_fit.password_left_out"));
  }
}

/// What a file for another tool is not made for.
void forget_for_format(Snapshot& machine, const Options& options) {
  if (options.format == "dockerfile") as_image(machine, options.given);
  if (options.format) machine.compilers.clear();
}

struct Planned {
  Snapshot machine;
  SystemPlan system;
  std::optional<std::string> from;
  std::optional<Message> heading;
};

Result<Planned> plan_for_one(const Options& options, const Request& request) {
  auto machine = obtain_target(options);
  if (!machine) return machine.error();
  forget_for_format(*machine, options);
  SystemPlan system = options.wants_system ? solve_for_system(*machine, request)
                                           : SystemPlan{solve(*machine, request)};
  return Planned{std::move(*machine), std::move(system), options.from};
}

Result<Planned> plan_for_folder(const Options& options, const Request& request,
                                const std::string& folder) {
  if (options.wants_system) return Error{msg("fleet.no_system_plan")};
  auto found = fleet::kinds_in_folder(folder, [&](Snapshot& machine) -> Result<std::string> {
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
  SharedSolution shared = solve_for_all(samples, request);
  if (auto* plan = std::get_if<Plan>(&shared.solution)) {
    plan->notes.insert(plan->notes.begin(), found->left_out.begin(), found->left_out.end());
  }
  fleet::NodeKind& lead = found->kinds[shared.lead];
  return Planned{std::move(lead.machine),
                 {std::move(shared.solution)},
                 lead.path,
                 msg("fleet.plan_heading", {{"nodes", words(fleet::nodes_counted(count))},
                                            {"names", samples[shared.lead].names}})};
}

}  // namespace

Result<Answer> run_plan(const Options& options, text::Style style) {
  const auto host = open_host(std::nullopt);
  if (!host) return host.error();
  const auto request = request_of(*host, options);
  if (!request) return request.error();
  const std::string place =
      options.from && options.from != "-" ? host->absolute(*options.from) : "";
  auto planned = !place.empty() && host->files->is_folder(place)
                     ? plan_for_folder(options, *request, place)
                     : plan_for_one(options, *request);
  if (!planned) return planned.error();
  const Snapshot& machine = planned->machine;
  SystemPlan& system = planned->system;
  if (const auto* conflict = std::get_if<Conflict>(&system.solution)) {
    return Answer{options.wants_json ? json::plan(*conflict) : text::conflict(*conflict, style),
                  false};
  }
  Plan& plan = std::get<Plan>(system.solution);
  hide_passwords(plan);
  PlanContext context{
      .given = options.given, .from = planned->from, .components = request->components};
  if (options.focus.python && machine.python.is_known())
    context.python = machine.python->interpreter;
  const PlanCommands commands = commands_for(machine, system, context);
  if (options.format) {
    const auto file = plan_file(*options.format, machine, plan, context);
    if (!file) return file.error();
    return Answer{options.wants_json ? json::plan(plan, commands, *file) : *file};
  }
  if (options.wants_json) return Answer{json::plan(plan, commands)};
  const std::string heading =
      planned->heading ? Page(false).add(*planned->heading).end_line().text() : "";
  return Answer{heading + text::plan(machine, plan, commands, style)};
}

}  // namespace accelup::cli
