#include "rules/windows_fixes.hpp"

#include "base/lists.hpp"
#include "machine/queries.hpp"
#include "machine/windows_variables.hpp"
#include "rules/fixes.hpp"

namespace accelup::fix {
namespace {

using Kind = FixStep::Kind;

Message removal_from(const Origin& place) {
  const Message::Arguments arguments{{"variable", place.variable}, {"entry", place.value}};
  const bool is_users = place.file == user_variables_key;
  if (place.variable == "PATH") {
    return is_users ? msg("windows.remove_from_user_path", arguments)
                    : msg("windows.remove_from_machine_path", arguments);
  }
  return is_users ? msg("windows.clear_for_user", arguments)
                  : msg("windows.clear_for_machine", arguments);
}

}  // namespace

std::vector<FixStep> remove_on_windows(const Snapshot& machine, const std::string& variable,
                                       const std::string& entry) {
  std::vector<FixStep> steps;
  for (const Origin& place : machine.origins) {
    if (place.variable != variable || !is_same_entry(place.value, entry)) continue;
    add_once(steps, FixStep{.kind = Kind::edit_line,
                            .text = removal_from(place),
                            .variable = variable,
                            .value = place.value,
                            .file = place.file});
  }
  const bool is_stored = !steps.empty();
  if (variable != "PATH") {
    steps.push_back({.kind = Kind::unset_variable,
                     .text = is_stored ? msg("windows.in_this_terminal") : msg("fix.unset"),
                     .variable = variable});
    return steps;
  }
  // With no file, the step is for this terminal's own list.
  steps.push_back(
      {.kind = Kind::edit_line,
       .text = is_stored ? msg("windows.in_this_terminal")
                         : msg("windows.remove_from_this_path", {{"entry", plain_entry(entry)}}),
       .variable = variable,
       .value = plain_entry(entry)});
  return steps;
}

FixStep put_on_path(const CudaToolkit& toolkit, Message text) {
  std::string folders = path::native(toolkit.root + "/bin");
  // From CUDA 13 the DLLs are in a folder of their own.
  if (toolkit.version >= Version{13}) folders += ";" + path::native(toolkit.root + "/bin/x64");
  return prepend_to(std::move(text), "PATH", std::move(folders));
}

std::vector<FixStep> switch_on_windows(const Snapshot& machine, const CudaToolkit& toolkit,
                                       const Message& text) {
  std::vector<FixStep> steps{set_variable(text, "CUDA_PATH", toolkit.root)};
  if (variable_of(machine, "CUDA_HOME")) {
    steps.push_back(set_variable(msg("windows.cuda_home_too"), "CUDA_HOME", toolkit.root));
  }
  steps.push_back(put_on_path(toolkit, msg("fix.toolkit_on_path")));
  return steps;
}

void suit_to_system(const Snapshot& machine, Finding& finding) {
  if (machine.system.os != Os::windows) return;
  for (FixStep& step : finding.fix) {
    if (step.kind == Kind::root_command && !step.is_for_windows) {
      step.text = msg("windows.as_administrator").because(step.text);
    }
    step.is_for_windows = true;
  }
  for (Finding& effect : finding.consequences) suit_to_system(machine, effect);
}

}  // namespace accelup::fix

namespace accelup {

bool is_on_path(const Snapshot& machine, const std::string& folder) {
  return is_on_windows_path(variable_of(machine, "PATH").value_or(""), folder);
}

}  // namespace accelup
