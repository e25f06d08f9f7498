// A paste shows no files, so most rules would take their absence for health or for a fault. Only
// those listed here run, and a new rule is skipped until it is added.
#include "rules/pasted.hpp"

#include <utility>

#include "base/text.hpp"
#include "machine/pasted.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"

namespace accelup {
namespace {

using Check = void (*)(const Snapshot&, Verdict&);

void needs_nothing_more(const Snapshot& /*machine*/, Verdict& /*verdict*/) {}

void needs_packages(const Snapshot& machine, Verdict& verdict) {
  if (verdict.has_value(machine.python) && machine.python->packages.empty() &&
      frameworks_of(machine).empty()) {
    verdict.skip(msg("paste.no_packages"));
  }
}

void needs_builds(const Snapshot& machine, Verdict& verdict) {
  needs_packages(machine, verdict);
  for (const Framework& framework : frameworks_of(machine)) {
    if (is_one_of(framework.name, {"torchvision", "torchaudio", "opencv"})) continue;
    if (!framework.backend || (framework.backend == "cuda" && !framework.cuda)) {
      verdict.skip(msg("paste.no_build", {{"framework", title_of(framework.name)}}));
    }
  }
}

void needs_nvcc(const Snapshot& machine, Verdict& verdict) {
  if (machine.nvidia.toolkits.empty()) verdict.skip(msg("paste.no_nvcc"));
}

void needs_builds_and_nvcc(const Snapshot& machine, Verdict& verdict) {
  needs_builds(machine, verdict);
  needs_nvcc(machine, verdict);
}

void needs_system(const Snapshot& machine, Verdict& verdict) {
  needs_packages(machine, verdict);
  if (const auto reason = why_system_is_unknown(machine)) verdict.skip(*reason);
}

void needs_variables(const Snapshot& machine, Verdict& verdict) {
  if (!variable_of(machine, "CUDA_VISIBLE_DEVICES")) verdict.skip(not_pasted());
}

bool is_failure(const Message& remark) { return remark.key == "paste.tool_failed"; }

std::vector<Message> remarks_of(const Snapshot& machine, bool wants_failures) {
  std::vector<Message> remarks = machine.unreadable;
  std::erase_if(remarks, [&](const Message& line) { return is_failure(line) != wants_failures; });
  return remarks;
}

FixStep look_there() { return fix::command(msg("paste.look_there"), {"accelup", "doctor"}); }

void tool_failed(const Snapshot& machine, Verdict& verdict) {
  auto failures = remarks_of(machine, true);
  if (failures.empty()) return static_cast<void>(verdict.can_judge(machine.devices));
  verdict.warning(msg("paste.failed")).shown_by(std::move(failures)).fixed_by(look_there());
}

void driver_not_loaded(const Snapshot& machine, Verdict& verdict) {
  const auto& loaded = machine.nvidia.kernel.loaded;
  if (!verdict.can_judge(loaded) || loaded.is_known()) return;
  // Beside another vendor's devices, nvidia-smi may be left over from a card that is gone.
  const bool is_doubtful = machine.devices.is_known() && devices_of(machine, "nvidia").empty();
  verdict
      .report(is_doubtful ? Severity::warning : Severity::error, msg("driver-not-loaded.message"))
      .shown_by(msg("paste.why_not_loaded"))
      .fixed_by(
          {fix::as_root(msg("driver-not-loaded.load"), {"modprobe", "nvidia"}), look_there()});
}

void outputs_disagree(const Snapshot& machine, Verdict& verdict) {
  auto remarks = remarks_of(machine, false);
  if (remarks.empty()) return;
  verdict.note(msg("paste.disagrees"))
      .shown_by(std::move(remarks))
      .fixed_by(fix::manual(msg("paste.keep_one")));
}

/// What a rule needs of a paste besides the facts that it checks itself, or null if none can do.
Check needs_of(std::string_view id) {
  if (id == "driver-library-mismatch" || id == "no-accelerator") return needs_nothing_more;
  if (id == "visible-devices-hides-gpu") return needs_variables;
  if (id == "tensorflow-no-gpu-on-windows") return needs_system;
  if (id == "nvcc-torch-cuda-mismatch") return needs_builds_and_nvcc;
  if (is_one_of(id, {"mixed-cuda-major-wheels", "onnxruntime-package-clash",
                     "multiple-opencv-wheels", "torch-torchvision-mismatch",
                     "opencv-built-without-cuda", "tensorrt-engine-gpu-mismatch"})) {
    return needs_packages;
  }
  if (is_one_of(id, {"driver-too-old", "cpu-only-wheel", "cuda-wheel-on-non-nvidia",
                     "cudnn-older-than-build", "gpu-too-new-for-wheel", "gpu-too-old-for-wheel"})) {
    return needs_builds;
  }
  if (is_one_of(id, {"ptx-newer-than-driver", "nvcc-too-old-for-gpu", "nvcc-arch-removed",
                     "glibc-too-new-for-cuda"})) {
    return needs_nvcc;
  }
  return nullptr;
}

}  // namespace

void check_pasted(const Rule& rule, const Snapshot& machine, Verdict& verdict) {
  if (rule.id == "ascend-chip-alarm" && !devices_of(machine, "ascend").empty())
    return rule.check(machine, verdict);
  if (!rule.vendor.empty()) {
    if (!is_one_of(rule.id,
                   {"torch-npu-version-mismatch", "rocm-gfx-unsupported", "cpu-only-wheel"}))
      return verdict.skip(msg("paste.needs_files"));
    rule.check(machine, verdict);
    return needs_packages(machine, verdict);
  }
  // These three rest on files elsewhere, and on the tools' own words here.
  if (rule.id == "driver-not-loaded") return driver_not_loaded(machine, verdict);
  if (rule.id == "vendor-library-failed") return tool_failed(machine, verdict);
  if (rule.id == "input-unreadable") return outputs_disagree(machine, verdict);
  const Check skip_if_lacking = needs_of(rule.id);
  if (skip_if_lacking == nullptr) return verdict.skip(msg("paste.needs_files"));
  // An NVIDIA card whose driver fails is in no tool's list.
  if (rule.id == "cuda-wheel-on-non-nvidia" &&
      (machine.nvidia.nvml_error || machine.nvidia.nvml_failure ||
       machine.nvidia.driver.is_known()) &&
      devices_of(machine, "nvidia").empty()) {
    return verdict.skip(not_pasted());
  }
  rule.check(machine, verdict);
  skip_if_lacking(machine, verdict);
}

}  // namespace accelup
