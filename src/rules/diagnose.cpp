#include "rules/diagnose.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/pasted.hpp"
#include "rules/pasted.hpp"
#include "rules/vendors.hpp"
#include "rules/windows_fixes.hpp"
#include "rules/wsl.hpp"
#include "rules/wsl_fixes.hpp"

namespace accelup {
namespace {

const Rule* rule_named(std::string_view id) {
  return first_where(all_rules(), [&](const Rule& rule) { return rule.id == id; });
}

/// Whether a rule is about things that Windows lacks, so that it is neither run nor skipped there.
bool is_for_linux_only(std::string_view id) {
  static const Rules families = [] {
    Rules all;
    for (const auto family : {kernel_rules, container_rules, libcuda_rules}) append(all, family());
    return all;
  }();
  return std::ranges::count(families, id, &Rule::id) > 0 ||
         is_one_of(
             id,
             {"device-node-permission", "fabric-manager-missing", "fabric-manager-version-mismatch",
              "mps-daemon-unreachable", "host-compiler-missing", "gcc-unsupported-by-nvcc",
              "glibc-too-new-for-cuda", "glibc-too-old-for-wheel", "conda-libstdcxx-too-old"});
}

bool is_cause_of(const Finding& cause, const Finding& effect) {
  const Rule* rule = first_where(all_rules(), [&](const Rule& each) {
    return each.id == cause.id && each.vendor == cause.vendor;
  });
  // The rules about loading are no vendor's, and a vendor's finding explains them for its subjects.
  const bool is_about_its_subjects =
      effect.vendor.empty() && !cause.subjects.empty() && !effect.subjects.empty();
  if (effect.vendor != cause.vendor) {
    return is_about_its_subjects && has(rule->causes, effect.id) &&
           std::ranges::all_of(effect.subjects,
                               [&](auto& subject) { return has(cause.subjects, subject); });
  }
  return &cause != &effect && has(rule->causes, effect.id) &&
         (cause.subjects.empty() || std::ranges::all_of(effect.subjects, [&](auto& subject) {
            return has(cause.subjects, subject);
          }));
}

/// Two entry points that meet one fault make one finding.
void add_or_merge(std::vector<Finding>& findings, Finding finding) {
  Finding* same = first_where(findings, [&](auto& other) {
    return other.id == finding.id && other.vendor == finding.vendor &&
           other.message == finding.message;
  });
  if (same == nullptr) {
    findings.push_back(std::move(finding));
    return;
  }
  same->severity = std::max(same->severity, finding.severity);
  for (std::string& subject : finding.subjects) same->about(std::move(subject));
  for (Message& line : finding.evidence) same->shown_by(std::move(line));
  same->fixed_by(std::move(finding.fix));
}

/// Findings of one kind that the very same commands mend have one cause, as when one folder on
/// the path upsets two frameworks. The gravest speaks for them all.
void fold_siblings(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    const bool is_specific = std::ranges::any_of(
        finding.fix, [](auto& step) { return step.kind != FixStep::Kind::manual; });
    Finding* sibling = first_where(kept, [&](auto& other) {
      return is_specific && other.id == finding.id && other.fix == finding.fix;
    });
    if (sibling == nullptr) {
      kept.push_back(std::move(finding));
      continue;
    }
    for (const std::string& subject : finding.subjects) sibling->about(subject);
    sibling->consequences.push_back(std::move(finding));
  }
  findings = std::move(kept);
}

void fold_consequences(std::vector<Finding>& findings) {
  for (size_t index = findings.size(); index-- > 0;) {
    Finding* cause = first_where(
        findings, [&](const Finding& other) { return is_cause_of(other, findings[index]); });
    if (cause == nullptr) continue;
    Finding effect = std::move(findings[index]);
    // A cause is as grave as the worst that it leads to.
    cause->severity = std::max(cause->severity, effect.severity);
    append(cause->consequences, std::exchange(effect.consequences, {}));
    cause->consequences.insert(cause->consequences.begin(), std::move(effect));
    findings.erase(findings.begin() + static_cast<ptrdiff_t>(index));
  }
}

}  // namespace

size_t Diagnosis::count(Severity severity) const {
  return static_cast<size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all;
    for (const auto family :
         {kernel_rules,          adapter_rules,       container_rules,     libcuda_rules,
          device_rules,          driver_rules,        package_clash_rules, wheel_rules,
          shadowing_rules,       wheel_skew_rules,    dll_rules,           cudnn_clash_rules,
          missing_library_rules, symbol_rules,        gpu_code_rules,      windows_toolkit_rules,
          compiling_rules,       host_compiler_rules, visual_studio_rules, tensorrt_rules,
          input_rules,           store_rules}) {
      append(all, family());
    }
    for (const auto family : {wsl_rules, wsl_library_rules, amd_rules, ascend_rules, intel_rules})
      append(all, family());
    return all;
  }();
  return rules;
}

std::optional<Error> check_selection(const Selection& selection) {
  for (const auto* ids : {&selection.only, &selection.skip}) {
    for (const std::string& id : *ids) {
      if (rule_named(id) != nullptr) continue;
      const auto nearest = std::ranges::min_element(
          all_rules(), {}, [&](auto& rule) { return edit_distance(id.substr(0, 100), rule.id); });
      return Error{msg("usage.unknown_rule", {{"id", id}}),
                   msg("usage.did_you_mean", {{"name", std::string(nearest->id)}})};
    }
  }
  return std::nullopt;
}

Diagnosis diagnose(const Snapshot& machine, const Selection& selection) {
  Diagnosis diagnosis;
  for (const Rule& rule : all_rules()) {
    if (!selection.only.empty() && !has(selection.only, rule.id)) continue;
    if (machine.system.os == Os::windows && is_for_linux_only(rule.id)) continue;
    if (!rule.vendor.empty() && !bears_on(machine, rule.vendor)) continue;
    Verdict verdict;
    if (is_pasted(machine)) {
      check_pasted(rule, machine, verdict);
    } else {
      rule.check(machine, verdict);
    }
    const auto& reason = verdict.skipped();
    const bool is_listed = std::ranges::count(diagnosis.skipped, rule.id, &Skipped::id) > 0;
    if (has(selection.skip, rule.id) && !is_listed) {
      diagnosis.skipped.push_back({std::string(rule.id), msg("unknown.skipped_by_user")});
    } else if (reason && verdict.findings().empty() && !is_listed) {
      diagnosis.skipped.push_back({std::string(rule.id), *reason});
    }
    for (Finding& finding : verdict.findings()) {
      finding.id = rule.id;
      finding.vendor = rule.vendor;
      add_or_merge(diagnosis.findings, std::move(finding));
    }
  }
  std::erase_if(diagnosis.skipped, [&](const Skipped& rule) {
    return !has(selection.skip, rule.id) &&
           std::ranges::count(diagnosis.findings, rule.id, &Finding::id) > 0;
  });
  fix::suit_to_wsl(machine, diagnosis.findings);
  // Skipping comes after folding, so that it silences a fault's consequences too.
  fold_siblings(diagnosis.findings);
  fold_consequences(diagnosis.findings);
  std::erase_if(diagnosis.findings,
                [&](const Finding& finding) { return has(selection.skip, finding.id); });
  for (Finding& finding : diagnosis.findings) fix::suit_to_system(machine, finding);
  std::ranges::stable_sort(diagnosis.findings, std::greater(), &Finding::severity);
  return diagnosis;
}

}  // namespace accelup
