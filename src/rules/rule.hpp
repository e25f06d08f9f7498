#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

namespace accelup {

/// Where one rule puts what it concludes.
class Verdict {
 public:
  Finding& report(Severity severity, Message message) {
    return findings_.emplace_back(Finding{.severity = severity, .message = std::move(message)});
  }
  Finding& error(Message message) { return report(Severity::error, std::move(message)); }
  Finding& warning(Message message) { return report(Severity::warning, std::move(message)); }
  Finding& note(Message message) { return report(Severity::note, std::move(message)); }

  void skip(Message reason) { skipped_ = std::move(reason); }
  /// Skips the rule if the fact is unknown.
  template <class T>
  bool can_judge(const Fact<T>& fact) {
    if (fact.is_unknown()) skip(fact.reason());
    return !fact.is_unknown();
  }
  /// Likewise, and says whether the fact has a value.
  template <class T>
  bool has_value(const Fact<T>& fact) {
    return can_judge(fact) && fact.is_known();
  }

  std::deque<Finding>& findings() { return findings_; }
  [[nodiscard]] const std::optional<Message>& skipped() const { return skipped_; }

 private:
  std::deque<Finding> findings_;  // A deque, so that a reference survives the next report.
  std::optional<Message> skipped_;
};

struct Rule {
  std::string_view id;
  void (*check)(const Snapshot& machine, Verdict& verdict);
  /// Ids whose findings, for the same subjects, are only consequences of this one's.
  std::vector<std::string_view> causes = {};
  /// Set for a rule that runs only where that vendor's devices or software are. Vendors share ids,
  /// such as `device-node-permission`, but one's finding never causes another's.
  std::string_view vendor = {};
};
using Rules = std::vector<Rule>;

// One file each.
Rules kernel_rules();
Rules container_rules();
Rules device_rules();
Rules libcuda_rules();
Rules driver_rules();
Rules package_clash_rules();
Rules wheel_rules();
Rules wheel_skew_rules();
Rules shadowing_rules();
Rules missing_library_rules();
Rules symbol_rules();
Rules dll_rules();
Rules cudnn_clash_rules();
Rules gpu_code_rules();
Rules compiling_rules();
Rules host_compiler_rules();
Rules adapter_rules();
Rules visual_studio_rules();
Rules windows_toolkit_rules();
Rules tensorrt_rules();
Rules input_rules();
Rules store_rules();

// One folder each.
Rules amd_rules();
Rules ascend_rules();
Rules intel_rules();

}  // namespace accelup
