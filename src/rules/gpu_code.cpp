// Binaries that have no code which one of the GPUs can run.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/pasted.hpp"
#include "machine/queries.hpp"
#include "machine/rocm_names.hpp"
#include "rules/cuda_needs.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

/// Code that one GPU cannot run.
struct Misfit {
  std::string subject;
  bool is_wheel;
  GpuCode code;
  const Device* gpu;
  catalog::Capability capability;
  std::optional<Version> unreadable_isa;
  Severity severity;
  /// Set where `code` is only all that this CUDA could have compiled.
  std::optional<Version> toolkit = {};
};

void add_misfits(const Snapshot& machine, const std::string& subject, EntryKind kind,
                 const GpuCode& code, Verdict& verdict, std::vector<Misfit>& misfits) {
  if (is_for_amd(code) || !verdict.can_judge(machine.devices)) return;
  const size_t first = misfits.size();
  const auto gpus = visible_cuda_devices(machine);
  const bool is_wheel = kind == EntryKind::framework || kind == EntryKind::extension ||
                        is_in_site_packages(code.path);
  for (const Device* gpu : gpus) {
    const auto capability = capability_of(*gpu);
    if (!capability) verdict.skip(msg("unknown.gpu_architecture", {{"gpu", label_of(*gpu)}}));
    const GpuFit fit = capability ? fit_of(code, *capability, usable_cuda(machine)) : GpuFit();
    if (fit.fit == Fit::no) {
      misfits.push_back({subject, is_wheel, code, gpu, capability.value_or(0), fit.unreadable_isa,
                         Severity::warning});
    }
  }
  // While one GPU can run it, only some uses fail. The same goes for a mere extension.
  if (misfits.size() - first < gpus.size() || kind == EntryKind::extension) return;
  for (size_t index = first; index < misfits.size(); ++index) {
    misfits[index].severity = Severity::error;
  }
}

/// By its tag. In a paste, also the releases from before the tags, and PyTorch's own for conda.
bool is_published(const Snapshot& machine, const Framework& framework) {
  if (!framework.version) return false;
  if (framework.version->local().starts_with("cu")) return true;
  if (!is_pasted(machine) || framework.name != "torch" || !framework.version->tail().empty()) {
    return false;
  }
  return framework.version < Version{1, 12} || find_package(machine, "pytorch-mutex") != nullptr;
}

/// A published PyTorch whose targets are not known still has none that its CUDA cannot compile.
void add_misfits_by_toolkit(const Snapshot& machine, const Framework& framework, Verdict& verdict,
                            std::vector<Misfit>& misfits) {
  verdict.skip(
      msg("gpu-too-new-for-wheel.targets_unknown", {{"subject", title_of(framework.name)}}));
  const auto is_listed = [](const Device* gpu) {
    return catalog::architecture_of(capability_of(*gpu).value_or(0)) != nullptr;
  };
  if (!framework.cuda || !is_published(machine, framework) ||
      !std::ranges::all_of(cuda_devices(machine), is_listed)) {
    return;
  }
  std::vector<std::string> targets;
  for (const catalog::Architecture& architecture : catalog::architectures()) {
    if (toolkit_compiles_for(*framework.cuda, architecture)) {
      targets.push_back(catalog::arch_name(architecture.capability));
    }
  }
  const size_t first = misfits.size();
  add_misfits(machine, framework.name, EntryKind::framework, code_with_targets(targets), verdict,
              misfits);
  for (size_t index = first; index < misfits.size(); ++index) {
    misfits[index].toolkit = framework.cuda;
  }
}

std::vector<Misfit> find_misfits(const Snapshot& machine, Verdict& verdict) {
  std::vector<Misfit> misfits;
  for (const Framework& framework : frameworks_of(machine)) {
    const EntryPoint* entry = find_entry_point(machine, framework.name);
    if (entry != nullptr && entry->kind == EntryKind::extension) continue;
    if (const auto code = main_gpu_code(machine, framework.name)) {
      add_misfits(machine, framework.name, EntryKind::framework, *code, verdict, misfits);
      if (!framework.package && framework.name == "opencv") {
        for (Misfit& misfit : misfits) misfit.is_wheel &= misfit.subject != "opencv";
      }
    } else if (framework.backend == "cuda" && is_one_of(framework.name, {"torch", "onnxruntime"}) &&
               (entry != nullptr || is_pasted(machine)) && !cuda_devices(machine).empty()) {
      add_misfits_by_toolkit(machine, framework, verdict, misfits);
    }
  }
  const bool is_torch_unfit =
      std::ranges::any_of(misfits, [](auto& misfit) { return misfit.subject == "torch"; });
  for (const EntryPoint& entry : machine.entry_points) {
    // Replacing PyTorch replaces its extensions too.
    if (entry.kind == EntryKind::framework ||
        (entry.kind == EntryKind::extension && is_torch_unfit)) {
      continue;
    }
    for (const GpuCode& code : entry.gpu_code) {
      // A process maps helpers for GPUs that it does not have, so only its main code counts.
      if (entry.kind != EntryKind::process || !is_in_site_packages(code.path) ||
          (misfits.empty() && main_gpu_code(machine, entry.name).value().path == code.path)) {
        add_misfits(machine, entry.name, entry.kind, code, verdict, misfits);
      }
    }
  }
  return misfits;
}

Message::Arguments arguments_of(const Misfit& misfit) {
  return {{"subject", title_of(misfit.subject)}, {"gpu", describe(*misfit.gpu)}};
}

Finding& report(const Misfit& misfit, Message message, Verdict& verdict) {
  const Message::Arguments targets{{"path", misfit.code.path},
                                   {"targets", join(main_targets(misfit.code), " ")}};
  Finding& finding = verdict.report(misfit.severity, std::move(message)).about(misfit.subject);
  if (misfit.toolkit) {
    return finding.shown_by(
        msg("gpu-too-new-for-wheel.toolkit",
            {{"cuda", misfit.toolkit->text()}, {"target", catalog::arch_name(misfit.capability)}}));
  }
  return finding.shown_by(misfit.code.path.empty() ? msg("evidence.published_targets", targets)
                                                   : msg("evidence.targets", targets));
}

std::optional<catalog::Capability> oldest_of(const std::vector<std::string>& targets) {
  std::optional<catalog::Capability> oldest;
  for (const std::string& target : targets) {
    const auto capability = catalog::parse_capability(target);
    if (capability && (!oldest || capability < oldest)) oldest = capability;
  }
  return oldest;
}

/// A GPU in a gap between the targets was never supported, so it does not count as dropped.
bool is_too_new(const Misfit& misfit) {
  return oldest_of(main_targets(misfit.code)) <= misfit.capability;
}

bool is_in_gap(const Misfit& misfit) {
  return std::ranges::any_of(main_targets(misfit.code), [&](auto& target) {
    return catalog::parse_capability(target) > misfit.capability;
  });
}

fix::Steps other_wheel(const Snapshot& machine, const Misfit& misfit) {
  const Framework* framework = find_framework(machine, misfit.subject);
  auto steps =
      framework != nullptr ? fix::install_fitting_build(machine, *framework) : fix::Steps();
  if (!steps.empty()) return steps;
  const catalog::Architecture* architecture = catalog::architecture_of(misfit.capability);
  const auto driver = driver_cuda(machine);
  if (architecture != nullptr && driver && !runs_on_driver(architecture->first_cuda, *driver)) {
    return {fix::install_driver(
        machine, msg("driver-too-old.upgrade_for", {{"cuda", architecture->first_cuda.text()}}))};
  }
  return {
      fix::manual(msg("fix.build_for_gpu", {{"subject", title_of(misfit.subject)},
                                            {"capability", catalog::dotted(misfit.capability)}}))};
}

void gpu_too_new_for_wheel(const Snapshot& machine, Verdict& verdict) {
  for (const Misfit& misfit : find_misfits(machine, verdict)) {
    if (!misfit.is_wheel || misfit.unreadable_isa || !is_too_new(misfit)) continue;
    report(misfit,
           is_in_gap(misfit) ? msg("gpu-too-new-for-wheel.left_out", arguments_of(misfit))
                             : msg("gpu-too-new-for-wheel.message", arguments_of(misfit)),
           verdict)
        .fixed_by(other_wheel(machine, misfit));
  }
}

/// cuDNN and TensorRT drop old GPUs on a timetable of their own, and their files do not show it.
void report_dropped_by_libraries(const Snapshot& machine, const EntryPoint& entry,
                                 Verdict& verdict) {
  for (const char* product : {"cudnn", "tensorrt"}) {
    const Library* library = library_of_product(entry, product);
    if (library == nullptr) continue;
    const auto version = library->found.value().file.version;
    const auto oldest =
        version && version->size() >= 2 ? catalog::oldest_gpu_for(product, *version) : std::nullopt;
    for (const Device* gpu :
         oldest ? visible_cuda_devices(machine) : std::vector<const Device*>()) {
      if (!capability_of(*gpu) || capability_of(*gpu) >= oldest) continue;
      const Message::Arguments arguments{{"product", title_of(product)},
                                         {"version", text_of(version)},
                                         {"gpu", describe(*gpu)},
                                         {"oldest", catalog::arch_name(oldest.value_or(0))}};
      verdict.warning(msg("gpu-too-old-for-wheel.library", arguments))
          .about(entry.name)
          .shown_by(how_it_loads(*library))
          .fixed_by(fix::manual(msg("gpu-too-old-for-wheel.older_library", arguments)));
    }
  }
}

void gpu_too_old_for_wheel(const Snapshot& machine, Verdict& verdict) {
  for (const Misfit& misfit : find_misfits(machine, verdict)) {
    if (!misfit.is_wheel || misfit.unreadable_isa || is_too_new(misfit)) continue;
    report(misfit, msg("gpu-too-old-for-wheel.message", arguments_of(misfit)), verdict)
        .fixed_by(other_wheel(machine, misfit))
        .fixed_by(fix::manual(msg("gpu-too-old-for-wheel.pin")));
  }
  if (!verdict.findings().empty()) return;
  for (const EntryPoint& entry : machine.entry_points) {
    if (entry.kind == EntryKind::framework) report_dropped_by_libraries(machine, entry, verdict);
  }
}

FixStep recompile_for(catalog::Capability capability) {
  const std::string number = std::to_string(capability);
  return fix::manual(msg(
      "fix.recompile",
      {{"flag", "-gencode arch=compute_" + number + ",code=sm_" + number}, {"number", number}}));
}

void no_code_for_gpu(const Snapshot& machine, Verdict& verdict) {
  for (const Misfit& misfit : find_misfits(machine, verdict)) {
    if (misfit.is_wheel || misfit.unreadable_isa) continue;
    Finding& finding =
        report(misfit, msg("no-code-for-gpu.message", arguments_of(misfit)), verdict);
    const catalog::Architecture* known = catalog::architecture_of(misfit.capability);
    if (known != nullptr && known->last_cuda) {
      finding.shown_by(msg(
          "no-code-for-gpu.last_cuda",
          {{"arch", catalog::arch_name(misfit.capability)}, {"last", known->last_cuda->text()}}));
    }
    finding.fixed_by(recompile_for(misfit.capability));
  }
}

void ptx_newer_than_driver(const Snapshot& machine, Verdict& verdict) {
  const auto offered = usable_cuda(machine);
  for (const Misfit& misfit : find_misfits(machine, verdict)) {
    if (!misfit.unreadable_isa) continue;
    const std::string cuda = text_of(catalog::cuda_of_ptx_isa(*misfit.unreadable_isa));
    report(misfit, msg("ptx-newer-than-driver.message", arguments_of(misfit)), verdict)
        .shown_by(msg("ptx-newer-than-driver.versions", {{"isa", misfit.unreadable_isa->text()},
                                                         {"cuda", cuda},
                                                         {"offered", text_of(offered)}}))
        .fixed_by(misfit.is_wheel ? fix::install_driver(machine, msg("driver-too-old.upgrade_for",
                                                                     {{"cuda", cuda}}))
                                  : recompile_for(misfit.capability));
  }
  const CudaToolkit* toolkit = active_toolkit(machine);
  if (!verdict.findings().empty() || toolkit == nullptr || !toolkit->nvcc ||
      !toolkit->nvcc->version) {
    return;
  }
  if (!verdict.has_value(machine.nvidia.driver) || !offered) return;
  const Version cuda = toolkit->nvcc->version->first(2);
  if (cuda.major_number() != offered->major_number() || cuda <= *offered) return;
  // Nothing fails until something is compiled with no machine code for the GPU.
  const Message::Arguments arguments{{"cuda", cuda.text()},
                                     {"offered", offered->text()},
                                     {"path", toolkit->nvcc->path},
                                     {"driver", machine.nvidia.driver->text()}};
  verdict.note(msg("ptx-newer-than-driver.toolkit", arguments))
      .about("cuda")
      .shown_by(msg("ptx-newer-than-driver.toolkit_versions", arguments))
      .fixed_by(fix::manual(msg("ptx-newer-than-driver.native")));
}

}  // namespace

Rules gpu_code_rules() {
  return {
      {"gpu-too-new-for-wheel", gpu_too_new_for_wheel},
      {"gpu-too-old-for-wheel", gpu_too_old_for_wheel},
      {"no-code-for-gpu", no_code_for_gpu},
      {"ptx-newer-than-driver", ptx_newer_than_driver},
  };
}

}  // namespace accelup
