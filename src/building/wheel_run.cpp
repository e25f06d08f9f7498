#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "building/pip_source.hpp"
#include "building/wheel.hpp"
#include "machine/package_names.hpp"
#include "machine/queries.hpp"
#include "rules/diagnose.hpp"
#include "rules/fixes.hpp"

namespace accelup::building {
namespace {

/// What the package needs to build and the Python lacks goes into the build's own folder.
std::optional<BuildFailure> supply_build_tools(const Situation& here, const WheelBuild& build,
                                               Workspace& work) {
  const BuildPlan& plan = build.plan;
  if (work.run({plan.python.value(), plan.folder + "/scripts/requirements.py", build.tree}))
    return std::nullopt;
  std::vector<std::string> lacking;
  for (const std::string_view line : lines_of(work.output())) {
    if (line.starts_with("clashes ") && plan.installs_wheel) {
      return BuildFailure{
          {msg("build.other_torch", {{"requirement", std::string(after(line, " "))},
                                     {"torch", plan.torch.value_or(Version()).text()}}),
           msg("build.other_torch_hint")}};
    }
    if (line.starts_with("lacks ")) lacking.emplace_back(after(line, " "));
  }
  if (lacking.empty()) return std::nullopt;
  const Message::Arguments arguments{{"names", join(lacking, ", ")}};
  here.site.listener.tell(msg("build.fetching_tools", arguments));
  std::vector<std::string> words = build.pip;
  append(words, {"install", "--upgrade", "--target", plan.folder + "/tools", "--"});
  append(words, std::move(lacking));
  // Packages list more than they use, so the build itself has the last word.
  if (work.run(words, {{"PIP_USER", "0"}}))
    here.site.listener.tell(msg("build.without_tools", arguments));
  return std::nullopt;
}

bool would_fail(const Finding& finding) {
  return finding.severity == Severity::error ||
         is_one_of(finding.id, {"torch-extension-abi-mismatch", "symbol-missing", "no-code-for-gpu",
                                "gpu-too-new-for-wheel", "gpu-too-old-for-wheel"});
}

}  // namespace

std::optional<BuildFailure> build_wheel(const Situation& here, WheelBuild& build, Workspace& work) {
  const BuildPlan& plan = build.plan;
  if (auto failure = work.try_compiler(build.tools)) return failure;
  // setuptools compares times and knows nothing of headers, so Ninja is always asked.
  const std::string settings = "[build]\nbuild_base = " + replace_all(plan.folder, "%", "%%") +
                               "/build\n[build_ext]\nforce = 1\n";
  if (auto error = disk::replace_file(plan.folder + "/setup.cfg", settings))
    return BuildFailure{*error};
  if (!disk::is_taken(build.tree)) {
    here.site.listener.tell(msg("build.fetching", {{"name", plan.source}}));
    if (auto failure = fetch_through_pip(work, plan)) return failure;
  }
  if (auto failure = supply_build_tools(here, build, work)) return failure;
  // What an earlier run staged would go into the wheel, files that were deleted since included.
  std::vector<std::string> stale = disk::files().matching(plan.folder + "/build", "lib");
  append(stale, disk::files().matching(plan.folder + "/build", "bdist"));
  stale.push_back(plan.folder + "/dist");
  for (const std::string& folder : stale) {
    if (auto error = disk::remove(folder)) return BuildFailure{*error};
  }
  here.site.listener.tell(
      msg("build.compiling", {{"jobs", std::to_string(plan.jobs)}, {"log", work.log()}}));
  return work.run_stage(plan, "compile");
}

Result<std::vector<Finding>> examine_wheel(const Situation& here, BuildPlan& plan,
                                           const std::string& wheel,
                                           const std::function<Result<Snapshot>(Host)>& look) {
  // Only now is its name certain.
  const std::string file = path::name(wheel);
  const auto parts = split(file, "-");
  plan.subject = normalized_name(parts.front());
  if (parts.size() > 1) plan.version = Version::parse(parts[1]);
  plan.removals = {plan.subject};

  const std::string site = plan.folder + "/site-packages";
  disk::remove(site);
  if (auto error = disk::make_folder(site)) return *error;
  const transfer::Observer observer{
      [](size_t, const transfer::Fetched&) { return std::optional<Error>(); }};
  if (auto failure = transfer::fetch_all({{.label = file, .location = wheel, .unpack_into = site}},
                                         here.site.settings, observer))
    return failure->error;
  // As the user will import it, which is outside the environment that lent the compiler.
  Host host = here.site.host;
  const auto old = host.variable("PYTHONPATH");
  host.variables["PYTHONPATH"] = old ? site + (host.is_windows ? ";" : ":") + *old : site;
  const auto machine = look(std::move(host));
  disk::remove(site);
  if (!machine) return machine.error();

  const EntryPoint* entry = find_entry_point(*machine, plan.subject);
  const bool has_kernels = entry != nullptr && std::ranges::any_of(entry->gpu_code, [](auto& code) {
                             return !code.targets.empty();
                           });
  if (!has_kernels) plan.notes.push_back(msg("build.no_kernels"));
  std::vector<Finding> findings = diagnose(*machine).findings;
  // What PyTorch suffers from too, such as a login node's lack of a driver, is not the wheel's
  // fault.
  std::erase_if(findings, [&](const Finding& one) {
    return !has(one.subjects, plan.subject) || has(one.subjects, "torch");
  });
  for (Finding& finding : findings) {
    if (would_fail(finding)) finding.severity = Severity::error;
  }
  return findings;
}

}  // namespace accelup::building
