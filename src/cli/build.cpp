#include "base/lists.hpp"
#include "base/path.hpp"
#include "building/opencv.hpp"
#include "building/wheel.hpp"
#include "cli/build_placing.hpp"
#include "cli/build_progress.hpp"
#include "cli/build_situation.hpp"
#include "cli/changing.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "explain/log_reader.hpp"
#include "host/streaming.hpp"

namespace accelup::cli {
namespace {

using building::Situation;

/// The course that both kinds of build take: plan, ask, compile, check, install.
class Course {
 public:
  Course(Site& site, Options options, building::Request request, text::Style style)
      : site_(site), options_(std::move(options)), request_(std::move(request)), style_(style) {
    report_.is_dry_run = options_.is_dry_run;
  }

  Result<Answer> opencv() {
    const auto here = survey(site_, options_, request_);
    auto build = here ? building::plan_opencv(*here) : here.error();
    if (!build) return build.error();
    if (options_.is_dry_run || !build->plan.obstacles.empty()) return stop_at(build->plan);
    auto work = begin(*here, build->plan);
    if (!work) return work.error();
    report_.failure = building::build_opencv(*here, *build, *work);
    if (!build->plan.obstacles.empty()) return stop_at(build->plan);
    if (take_result(*here, build->plan)) install(*here);
    if (report_.is_installed) report_.verification = prove_opencv(*here, options_, report_.plan);
    return conclude();
  }

  Result<Answer> wheel() {
    const bool is_named = options_.name.has_value();
    for (bool has_installed = false;;) {
      const auto here = survey(site_, options_, request_);
      auto build = here ? building::plan_wheel(*here, is_named) : here.error();
      if (!build) return build.error();
      const auto wanted = build->toolkit_environment;
      // An earlier build may have installed it.
      if (wanted && options_.name != wanted) {
        if (const auto other = find_destination(site_, wanted, std::nullopt);
            other && other->present) {
          options_.name = wanted;
          continue;
        }
      }
      if (options_.is_dry_run || !build->plan.obstacles.empty()) return stop_at(build->plan);
      if (!wanted) return build_wheel(*here, *build);
      if (std::exchange(has_installed, true))
        return Error{msg("build.toolkit_unfit", {{"name", *wanted}})};
      options_.name = wanted;
      if (auto error = install_toolkit(build->plan)) return *error;
    }
  }

 private:
  Result<Answer> build_wheel(const Situation& here, building::WheelBuild& build) {
    auto work = begin(here, build.plan);
    if (!work) return work.error();
    report_.failure = building::build_wheel(here, build, *work);
    if (take_result(here, build.plan)) {
      auto findings =
          building::examine_wheel(here, report_.plan, report_.wheel.value(), [&](Host host) {
            return obtain_machine(options_, [&](const Host&) {
              return collect_snapshot(std::move(host), {.python = report_.plan.python});
            });
          });
      if (!findings) return findings.error();
      report_.findings = std::move(*findings);
      if (!is_held_back()) install(here);
    }
    return conclude();
  }

  /// With a Site of its own, so that the home is not locked for as long as the build takes.
  std::optional<Error> install_toolkit(const BuildPlan& plan) {
    if (auto error = check_can_ask(options_)) return error;
    for (const Message& note : plan.notes) site_.listener.tell(note);
    Options installing = options_;
    installing.command = "install";
    installing.focus = {};
    const auto site = open_site(installing);
    if (!site) return site.error();
    return install_as_step(**site, installing,
                           {.words = {"cuda@" + plan.cuda.text()}, .sources = options_.sources});
  }

  Result<building::Workspace> begin(const Situation& here, const BuildPlan& plan) {
    if (auto error = check_can_ask(options_)) return *error;
    if (auto error = get_consent(options_, text::build_plan(plan, false, style_for_errors())))
      return *error;
    return building::Workspace::open(here, plan, build_watcher(options_.is_verbose));
  }

  void take_plan(const BuildPlan& plan) {
    report_.plan = plan;
    for (BuildStep& step : report_.plan.steps)
      std::ranges::transform(step.words, step.words.begin(), transfer::without_credentials);
  }

  /// Says whether there is anything to go on with.
  bool take_result(const Situation& here, const BuildPlan& plan) {
    take_plan(plan);
    report_.plan.notes.clear();
    if (!report_.failure && plan.python) report_.failure = building::as_failure(keep_wheel(plan));
    if (report_.failure && report_.failure->log) {
      explain::LogReader reader(utf8_from_gbk);
      stream_input(*report_.failure->log, [&](std::string_view bytes) {
        reader.read(bytes);
        return true;
      });
      report_.explanation = explain::judge(reader.finish(), &here.machine);
    }
    report_.is_built = !report_.failure;
    return report_.is_built;
  }

  std::optional<Error> keep_wheel(const BuildPlan& plan) {
    const auto wheel = building::wheel_in(plan.folder + "/dist");
    if (!wheel) return wheel.error();
    report_.wheel = *wheel;
    if (!options_.output) return std::nullopt;
    const std::string copy = path::join(site_.host.absolute(*options_.output), path::name(*wheel));
    if (auto error = disk::make_folder(path::parent(copy))) return error;
    if (auto error = disk::files().is_folder(copy) ? std::nullopt : disk::remove(copy))
      return error;
    if (auto error = disk::copy_file(*wheel, copy, {})) return error;
    report_.wheel = copy;
    return std::nullopt;
  }

  void install(const Situation& here) {
    report_.failure = building::as_failure(install_built(here, options_, report_));
  }

  [[nodiscard]] bool is_held_back() const {
    return std::ranges::count(report_.findings, Severity::error, &Finding::severity) > 0;
  }
  [[nodiscard]] text::Style style_for_errors() const {
    return {style_.has_colour && is_terminal(Stream::error)};
  }

  Answer stop_at(const BuildPlan& plan) {
    take_plan(plan);
    const bool has_failed = !options_.is_dry_run && !plan.is_refused;
    if (has_failed)
      report_.failure =
          BuildFailure{{msg("build.not_started").because(plan.obstacles.front().message)}};
    Answer answer{options_.wants_json ? json::build(report_)
                                      : text::build_plan(report_.plan, options_.is_dry_run,
                                                         has_failed ? style_for_errors() : style_),
                  !plan.is_refused};
    if (has_failed) answer.failure = report_.failure->error;
    return answer;
  }

  Answer conclude() {
    const auto& verification = report_.verification;
    Answer answer{
        options_.wants_json
            ? json::build(report_)
            : text::build_outcome(report_, report_.failure ? style_for_errors() : style_),
        !is_held_back() && (!verification || !verification->proof || verification->proof->holds())};
    if (report_.failure) answer.failure = report_.failure->error;
    return answer;
  }

  Site& site_;
  Options options_;
  building::Request request_;
  text::Style style_;
  BuildReport report_;
};

}  // namespace

Result<Answer> run_build(const Options& options, text::Style style) {
  auto request = build_request(options);
  if (!request) return request.error();
  // The home is locked only at the end, since compiling may take hours.
  const auto site = open_site_unlocked(options);
  if (!site) return site.error();
  // The configured mirror is one of NVIDIA's files.
  if (!options.mirror) (*site)->mirror.reset();
  Course course(**site, options, std::move(*request), style);
  return builds_wheel(options) ? course.wheel() : course.opencv();
}

}  // namespace accelup::cli
