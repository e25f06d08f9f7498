#include "cli/build_placing.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "building/python.hpp"
#include "catalog/gpus.hpp"
#include "cli/changing.hpp"
#include "cli/proving.hpp"
#include "fix/taking_back.hpp"
#include "fix/transaction.hpp"
#include "fix/wheels.hpp"
#include "machine/queries.hpp"
#include "rules/gpu_fit.hpp"
#include "store/builds.hpp"

namespace accelup::cli {
namespace {

std::optional<Error> put_into_environment(const building::Situation& here, Options options,
                                          const BuildPlan& plan) {
  const std::string archive = plan.folder + "/opencv.tar";
  const bool is_prefix = path::is_absolute(plan.environment.value());
  options.name = is_prefix ? std::nullopt : plan.environment;
  options.prefix = is_prefix ? plan.environment : std::nullopt;
  // The history joins an install of this name to the journal's run before it.
  options.command = "fix";
  options.focus = {};
  options.has_consent = options.is_settled = true;
  here.site.mirror.reset();
  return install_as_step(here.site, options, {.words = {archive}});
}

std::optional<Error> install_in(fix::Transaction& transaction, const building::Situation& here,
                                const Options& options, const BuildReport& report) {
  const BuildPlan& plan = report.plan;
  const std::string label = "build " + plan.subject;
  if (plan.installs_wheel && report.wheel) {
    const auto changes = fix::prepare_wheels(here.site, *here.machine.python,
                                             building::steps_to_install(here, plan, *report.wheel),
                                             fix::OwnBuilds::go);
    const auto replaced = changes ? transaction.replace(label, changes->replacements, changes->site)
                                  : changes.error();
    if (!replaced) return replaced.error();
  }
  if (plan.environment) {
    if (auto error = transaction.announce_install(label)) return error;
    if (auto error = put_into_environment(here, options, plan)) return error;
  }
  return transaction.finish();
}

}  // namespace

std::optional<Error> install_built(const building::Situation& here, const Options& options,
                                   BuildReport& report) {
  Site& site = here.site;
  if (auto error = site.is_locked() ? std::nullopt : site.lock()) return error;
  const auto state = load_state(site.home);
  if (!state) return state.error();
  if (fix::unfinished_run(site.home, *state))
    return Error{msg("build.unfinished"), msg("build.undo_first")};
  if (report.plan.subject == "opencv" && here.environment && !site.host.is_windows) {
    const auto found = state->generations.find(here.environment->name);
    if (auto error = found != state->generations.end()
                         ? point_current_link(site.home, found->first, found->second)
                         : std::nullopt)
      return error;
  }
  fix::Transaction transaction(site);
  if (auto error = install_in(transaction, here, options, report)) {
    return transaction.abandon().value_or(*error);
  }
  report.is_installed =
      report.plan.installs_wheel || report.plan.environment || !here.request.skips_install;
  return std::nullopt;
}

Verification prove_opencv(const building::Situation& here, const Options& options,
                          const BuildPlan& plan) {
  if (options.skips_verify) return {.why_not = msg("proof.declined")};
  if (!plan.installs_wheel) return {.why_not = msg("build.no_binding_to_try")};
  const Snapshot real = collect_devices(here.site.host);
  const auto gpus = cuda_devices(real);
  if (gpus.empty()) return {.why_not = msg("proof.nothing_here")};
  const auto is_meant = [&](const Device* gpu) {
    return has(plan.architectures, catalog::dotted(capability_of(*gpu).value_or(0)));
  };
  if (!std::ranges::all_of(gpus, is_meant)) return {.why_not = msg("proof.for_elsewhere")};
  // Outside the environment, since the wheel has to find its libraries by itself.
  auto proof = prove(here.site.host, {.focus = {.python = plan.python}}, std::nullopt,
                     {.words = {"python.opencv"}});
  if (!proof) return {.why_not = proof.error().message};
  return {.proof = std::move(*proof)};
}

}  // namespace accelup::cli
