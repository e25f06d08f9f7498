#include "solver/plan.hpp"

#include "base/lists.hpp"
#include "catalog/components.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "solver/answer.hpp"
#include "solver/ascend.hpp"

namespace accelup {
namespace solver {
namespace {

std::string platform_of(const fit::Target& target, const PackageBuild& build) {
  if (target.os == Os::windows) return "windows-x86_64";
  if (!target.is_arm) return "linux-x86_64";
  return target.has_tegra() && build.cuda < Version{13} ? "linux-aarch64" : "linux-sbsa";
}

void add_choices(const Pick& pick, const Problem& problem, const Picks& picks,
                 const Request& request, Plan& plan) {
  const PackageBuild& build = *pick.build;
  Choice choice{.name = name_of(build.product),
                .version = build.version,
                .variant = build.variant,
                .cuda = build.cuda,
                .reason = reason_for(pick, problem, picks)};
  if (const auto size =
          catalog::download_size(build, platform_of(problem.target, build), request.components)) {
    choice.download_bytes = size->value;
    choice.is_size_estimated = !size->is_checked;
  }
  plan.packages.push_back(std::move(choice));
  for (const char* companion : {"torchvision", "torchaudio"}) {
    if (build.product != Product::torch || !problem.asks_for(companion)) continue;
    plan.packages.push_back(
        {.name = companion,
         .version = version_in(build, companion).value(),
         .variant = build.variant,
         .cuda = build.cuda,
         .reason = msg("reason.companion", {{"version", build.version.text()}})});
  }
}

bool has_nvcc(const Version& cuda, const Request& request) {
  return std::ranges::any_of(catalog::components_for(cuda, request.components),
                             [](auto* part) { return part->name == catalog::nvcc_component; });
}

Conflict nothing_to_match(const Snapshot& machine) {
  const Framework* torch = find_framework(machine, "torch");
  Conflict conflict{.message = msg("conflict.no_python_to_match"),
                    .ways_out = {msg("way_out.name_python"), msg("way_out.plan_with_torch")},
                    .clash = {"--match-python"}};
  if (torch != nullptr) {
    conflict.message = msg("conflict.torch_without_cuda", {{"version", text_of(torch->version)}});
  } else if (machine.python.is_known()) {
    conflict.message = msg("conflict.no_torch_to_match", {{"python", machine.python->interpreter}});
  }
  return conflict;
}

}  // namespace

Plan plan_of(const Snapshot& machine, const Request& request, const Problem& problem,
             const Picks& picks) {
  Plan plan;
  for (const Product product : {Product::cuda, Product::cudnn, Product::tensorrt, Product::nccl,
                                Product::gcc, Product::cann, Product::nnal, Product::mindx_sdk}) {
    const Pick* pick = first_where(picks, [&](auto& one) { return one.build->product == product; });
    if (pick != nullptr) add_choices(*pick, problem, picks, request, plan);
  }
  const PackageBuild* toolkit = build_of(picks, Product::cuda);
  if (toolkit != nullptr && !problem.asks_for("gcc") && has_nvcc(toolkit->version, request)) {
    settle_host_compiler(machine, problem, toolkit->version, plan);
  }
  for (const Pick& pick : picks) {
    if (is_framework(pick.build->product)) add_choices(pick, problem, picks, request, plan);
  }
  settle_installed(machine, request, problem, plan);
  plan.pip_steps = pip_steps_for(problem, picks, request.torch_index);
  if (!plan.pip_steps.empty()) plan.python = python_for(problem, picks);
  auto notes = notes_on(machine, problem, picks);
  append(notes, std::move(plan.notes));
  plan.notes = std::move(notes);
  return plan;
}

Version python_for(const Problem& problem, const Picks& picks) {
  if (problem.target.python) return *problem.target.python;
  const Version widely_supported{3, 12};
  const PythonRange range = python_range(picks);
  return std::min(std::max(widely_supported, range.oldest.value_or(widely_supported)),
                  range.newest.value_or(Version{4}));
}

PythonRange python_range(const Picks& picks) {
  PythonRange range;
  for (const Pick& pick : picks) {
    const PackageBuild& build = *pick.build;
    if (build.python_min) range.oldest = std::max(range.oldest, {build.python_min->value});
    if (build.python_max && (!range.newest || build.python_max->value < *range.newest)) {
      range.newest = build.python_max->value;
    }
  }
  return range;
}

}  // namespace solver

Solution solve(const Snapshot& machine, const Request& request) {
  const solver::Problem problem = solver::problem_of(machine, request);
  if (request.matches_python && !problem.matched_cuda) return solver::nothing_to_match(machine);
  const auto picks = solver::search(problem);
  if (!picks) return solver::describe_conflict(problem);
  return solver::plan_of(machine, request, problem, *picks);
}

}  // namespace accelup
