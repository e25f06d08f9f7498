#include "building/python.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/embedded.hpp"
#include "fix/installed.hpp"
#include "fix/wheels.hpp"
#include "rules/fixes.hpp"

namespace accelup::building {

std::optional<PythonKit> ask_python(const Situation& here) {
  if (!here.is_here() || !here.machine.python.is_known()) return std::nullopt;
  const auto said = here.site.attempt({here.machine.python->interpreter, "-c",
                                       std::string(embedded_text("building/python_kit.py"))});
  if (!said || !said->is_success) return std::nullopt;
  const auto part = [&](const char* name) {
    return value_of(said->output, name, '=').value_or("");
  };
  return PythonKit{part("include"), part("library"), part("numpy")};
}

FixStep install_python_headers(const Situation& here) {
  const std::string apt =
      "python" + here.machine.python->version.value_or(Version{3}).first(2).text() + "-dev";
  return install_step(here, msg("build.install_headers"), {apt, "python3-devel", "python"});
}

void plan_wheel_install(const Situation& here, const std::vector<std::string>& rivals,
                        BuildPlan& plan) {
  if (!here.machine.python.is_known() || here.request.skips_install) return;
  const PythonEnvironment& python = *here.machine.python;
  if (python.is_externally_managed && !here.is_python_named) {
    plan.notes.push_back(msg("build.managed_python", {{"python", python.interpreter}}));
    return;
  }
  plan.installs_wheel = true;
  if (!here.is_here()) return;
  for (const std::string& folder : python.search_path) {
    for (const Installed& one : installed_in(folder)) {
      if (has(rivals, one.name)) add_once(plan.removals, one.name);
    }
  }
  if (const auto obstacle = fix::obstacle_to_pip(
          here.site, python, steps_to_install(here, plan, "built.whl"), fix::OwnBuilds::go)) {
    add_obstacle(plan, msg("build.cannot_install").because(*obstacle))
        .fixed_by(fix::manual(msg("build.other_python")));
  }
}

std::vector<FixStep> steps_to_install(const Situation& here, const BuildPlan& plan,
                                      const std::string& wheel) {
  std::vector<FixStep> steps;
  if (!plan.removals.empty()) steps.push_back(fix::pip_uninstall(here.machine, {}, plan.removals));
  fix::Arguments packages{wheel};
  const Package* torch =
      first_where(here.machine.python->packages, [](auto& one) { return one.name == "torch"; });
  if (plan.torch && torch != nullptr) packages.push_back("torch==" + torch->version.text());
  steps.push_back(fix::pip_install(here.machine, {}, std::move(packages)));
  return steps;
}

}  // namespace accelup::building
