// NVIDIA's wheels of one CUDA major that do not fit each other or the framework.
#include "base/lists.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"
#include "rules/wheel_pins.hpp"

namespace accelup {
namespace {

/// An installed wheel that is not what a framework asks for.
struct BrokenPin {
  const Framework* framework;
  const Package* wheel;
  std::string specifiers;
  bool is_older;
};

std::vector<BrokenPin> find_broken_pins(const Snapshot& machine) {
  std::vector<BrokenPin> broken;
  for (const Framework& framework : frameworks_of(machine)) {
    for (const Requirement& pin : nvidia_pins(machine, framework)) {
      const Package* wheel = find_package(machine, pin.name);
      const auto wanted = lower_bound_of(pin.specifiers);
      if (wheel == nullptr || !wanted || satisfies(wheel->version, pin.specifiers)) continue;
      const bool is_older = wheel->version.first(2) < wanted->first(2);
      // An older cuDNN, or one of another major, has a rule of its own.
      if (pin.name.starts_with("nvidia-cudnn-cu") &&
          (is_older || wheel->version.major_number() != wanted->major_number())) {
        continue;
      }
      if (std::ranges::none_of(broken, [&](auto& other) { return other.wheel == wheel; })) {
        broken.push_back({&framework, wheel, pin.specifiers, is_older});
      }
    }
  }
  std::ranges::stable_partition(broken, &BrokenPin::is_older);
  return broken;
}

Message what_is_asked(const BrokenPin& pin) {
  return msg("nvidia-wheel-version-skew.pin", {{"package", pin.wheel->name},
                                               {"version", pin.wheel->version.text()},
                                               {"framework", title_of(pin.framework->name)},
                                               {"wanted", pin.specifiers}});
}

FixStep restore(const Snapshot& machine, const std::vector<BrokenPin>& pins) {
  fix::Arguments wheels;
  for (const BrokenPin& pin : pins) wheels.push_back(pin.wheel->name + pin.specifiers);
  return fix::pip_install(
      machine, msg("fix.restore_pin", {{"framework", title_of(pins.front().framework->name)}}),
      std::move(wheels));
}

const Package* wheel_at(const Snapshot& machine, const EntryPoint& entry, const std::string& file) {
  const Library* library = library_at(entry, file);
  if (library == nullptr) return nullptr;
  return find_package(machine, library->found.value().file.package.value_or(""));
}

/// `Missing` is a symbol or a symbol version.
template <class Missing>
void report_lack(const Snapshot& machine, const EntryPoint& entry, const Missing& missing,
                 const std::string& provider, const std::vector<BrokenPin>& pins,
                 Verdict& verdict) {
  const Package* wheel = wheel_at(machine, entry, provider);
  if (wheel == nullptr || !wheel->name.starts_with("nvidia-")) return;
  // A caller from outside the environment is the stranger, and the wheel is not to blame.
  if (const Library* caller = library_at(entry, missing.needed_by);
      caller != nullptr && caller->found.value().file.product &&
      !caller->found.value().file.package) {
    return;
  }
  const Message message = msg("nvidia-wheel-version-skew.message",
                              {{"package", wheel->name}, {"version", wheel->version.text()}});
  if (Finding* same =
          first_where(verdict.findings(), [&](auto& other) { return other.message == message; })) {
    same->about(entry.name);
    return;
  }
  Finding& finding = verdict.error(message).about(entry.name).shown_by(what_is_missing(missing));
  for (const BrokenPin& pin : pins) finding.shown_by(what_is_asked(pin));
  const Package* caller = wheel_at(machine, entry, missing.needed_by);
  if (std::ranges::any_of(pins,
                          [&](auto& pin) { return pin.wheel == wheel || pin.wheel == caller; })) {
    finding.fixed_by(restore(machine, pins));
    return;
  }
  finding.fixed_by(fix::pip_install(
      machine, msg("nvidia-wheel-version-skew.upgrade", {{"package", wheel->name}}),
      {"--upgrade", "--no-deps", wheel->name}));
}

void nvidia_wheel_version_skew(const Snapshot& machine, Verdict& verdict) {
  const std::vector<BrokenPin> pins = find_broken_pins(machine);
  for (const EntryPoint& entry : machine.entry_points) {
    for (const MissingVersion& missing : entry.missing_versions) {
      report_lack(machine, entry, missing, missing.provider, pins, verdict);
    }
    for (const MissingSymbol& missing : entry.missing_symbols) {
      report_lack(machine, entry, missing, missing.provider.value_or(""), pins, verdict);
    }
  }
  if (pins.empty() || !verdict.findings().empty()) return;
  // NVIDIA's libraries keep their interfaces within a major, so only an older minor is a risk.
  Finding& finding = verdict.report(pins.front().is_older ? Severity::warning : Severity::note,
                                    what_is_asked(pins.front()));
  for (const BrokenPin& pin : pins) {
    finding.about(pin.framework->name)
        .shown_by(&pin == &pins.front() ? what_is_installed(*pin.wheel) : what_is_asked(pin));
  }
  finding.fixed_by(restore(machine, pins));
}

}  // namespace

Rules wheel_skew_rules() {
  return {{"nvidia-wheel-version-skew", nvidia_wheel_version_skew, {"symbol-missing"}}};
}

}  // namespace accelup
