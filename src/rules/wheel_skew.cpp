// NVIDIA's wheels of one CUDA major that do not fit each other or the framework.
#include "base/lists.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

/// A framework's own requirements, with those that it makes through `cuda-toolkit[...]`.
std::vector<Requirement> nvidia_requirements(const Snapshot& machine, const Package& package) {
  std::vector<Requirement> found;
  for (const Requirement& requirement : package.requirements) {
    if (requirement.extra) continue;
    if (requirement.name.starts_with("nvidia-")) found.push_back(requirement);
    const Package* bundle =
        requirement.name == "cuda-toolkit" ? find_package(machine, requirement.name) : nullptr;
    if (bundle == nullptr) continue;
    for (const Requirement& part : bundle->requirements) {
      if (part.extra && has(requirement.extras, *part.extra)) found.push_back(part);
    }
  }
  return found;
}

/// What a framework pins, if it does; else the newest, of this wheel alone.
FixStep align_wheel(const Snapshot& machine, const std::string& wheel) {
  for (const Framework& framework : frameworks_of(machine)) {
    const Package* package = find_package(machine, framework.package.value_or(""));
    for (const Requirement& pin :
         package != nullptr ? nvidia_requirements(machine, *package) : std::vector<Requirement>()) {
      const Package* installed = find_package(machine, wheel);
      if (pin.name == wheel && installed != nullptr &&
          !satisfies(installed->version, pin.specifiers)) {
        return fix::pip_install(machine,
                                msg("fix.restore_pin", {{"framework", title_of(framework.name)}}),
                                {wheel + pin.specifiers});
      }
    }
  }
  return fix::pip_install(machine, msg("nvidia-wheel-version-skew.upgrade", {{"package", wheel}}),
                          {"--upgrade", "--no-deps", wheel});
}

void report_wheel_lacking(const Snapshot& machine, const EntryPoint& entry,
                          const std::string& provider, Message evidence, Verdict& verdict) {
  const Library* library = library_at(entry, provider);
  const Package* wheel =
      library != nullptr ? find_package(machine, library->found.value().file.package.value_or(""))
                         : nullptr;
  if (wheel == nullptr || !wheel->name.starts_with("nvidia-")) return;
  verdict
      .error(msg("nvidia-wheel-version-skew.message",
                 {{"package", wheel->name}, {"version", wheel->version.text()}}))
      .about(entry.name)
      .shown_by(std::move(evidence))
      .fixed_by(align_wheel(machine, wheel->name));
}

void report_broken_pins(const Snapshot& machine, const Framework& framework, Verdict& verdict) {
  const Package* package = find_package(machine, framework.package.value_or(""));
  if (package == nullptr) return;
  for (const Requirement& pin : nvidia_requirements(machine, *package)) {
    const Package* wheel = find_package(machine, pin.name);
    const auto wanted = lower_bound_of(pin.specifiers);
    if (wheel == nullptr || !wanted || satisfies(wheel->version, pin.specifiers)) continue;
    if (std::ranges::any_of(verdict.findings(), [&](auto& finding) {
          return finding.message.arguments.at("package") == pin.name;
        }))
      continue;
    // NVIDIA's libraries keep their interfaces within a major, so only an older minor is a risk.
    verdict
        .report(wheel->version.first(2) < wanted->first(2) ? Severity::warning : Severity::note,
                msg("nvidia-wheel-version-skew.pin", {{"package", pin.name},
                                                      {"version", wheel->version.text()},
                                                      {"framework", title_of(framework.name)},
                                                      {"wanted", pin.specifiers}}))
        .about(framework.name)
        .shown_by({what_is_installed(*wheel), what_is_installed(*package)})
        .fixed_by(align_wheel(machine, pin.name));
  }
}

void nvidia_wheel_version_skew(const Snapshot& machine, Verdict& verdict) {
  for (const EntryPoint& entry : machine.entry_points) {
    for (const MissingVersion& missing : entry.missing_versions)
      report_wheel_lacking(machine, entry, missing.provider, what_is_missing(missing), verdict);
    std::vector<std::string> shown;
    for (const MissingSymbol& missing : entry.missing_symbols) {
      if (!missing.provider || has(shown, *missing.provider)) continue;
      shown.push_back(*missing.provider);
      report_wheel_lacking(machine, entry, *missing.provider, what_is_missing(missing), verdict);
    }
  }
  for (const Framework& framework : frameworks_of(machine))
    report_broken_pins(machine, framework, verdict);
}

}  // namespace

Rules wheel_skew_rules() {
  return {{"nvidia-wheel-version-skew", nvidia_wheel_version_skew, {"symbol-missing"}}};
}

}  // namespace accelup
