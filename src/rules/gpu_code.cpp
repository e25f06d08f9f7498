// Binaries that have no code which one of the GPUs can run.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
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
};

void add_misfits(const Snapshot& machine, const std::string& subject, EntryKind kind,
                 const GpuCode& code, Verdict& verdict, std::vector<Misfit>& misfits) {
  if (!verdict.can_judge(machine.devices)) return;
  const size_t first = misfits.size();
  const auto gpus = cuda_devices(machine);
  const bool is_wheel = kind == EntryKind::framework || kind == EntryKind::extension ||
                        is_in_site_packages(code.path);
  for (const Device* gpu : gpus) {
    const auto capability = capability_of(*gpu);
    if (!capability) verdict.skip(msg("unknown.gpu_architecture", {{"gpu", label_of(*gpu)}}));
    const GpuFit fit = capability ? fit_of(code, *capability, usable_cuda(machine)) : GpuFit();
    if (fit.fit == Fit::no)
      misfits.push_back({subject, is_wheel, code, gpu, capability.value_or(0), fit.unreadable_isa,
                         Severity::warning});
  }
  // While one GPU can run it, only some uses fail. The same goes for a mere extension.
  if (misfits.size() - first < gpus.size() || kind == EntryKind::extension) return;
  for (size_t index = first; index < misfits.size(); ++index)
    misfits[index].severity = Severity::error;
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
    }
  }
  const bool is_torch_unfit =
      std::ranges::any_of(misfits, [](auto& misfit) { return misfit.subject == "torch"; });
  for (const EntryPoint& entry : machine.entry_points) {
    // Replacing PyTorch replaces its extensions too.
    if (entry.kind == EntryKind::framework ||
        (entry.kind == EntryKind::extension && is_torch_unfit))
      continue;
    for (const GpuCode& code : entry.gpu_code) {
      if (entry.kind != EntryKind::process || !is_in_site_packages(code.path) || misfits.empty())
        add_misfits(machine, entry.name, entry.kind, code, verdict, misfits);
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
  return verdict.report(misfit.severity, std::move(message))
      .about(misfit.subject)
      .shown_by(misfit.code.path.empty() ? msg("evidence.published_targets", targets)
                                         : msg("evidence.targets", targets));
}

/// Capabilities do not sort by age, so the year of the build counts as well as the numbers.
bool is_too_new(const Snapshot& machine, const Misfit& misfit) {
  const Framework* framework = find_framework(machine, misfit.subject);
  const catalog::Architecture* architecture = catalog::architecture_of(misfit.capability);
  if (framework != nullptr && framework->cuda && framework->cuda->size() > 1 &&
      architecture != nullptr && architecture->first_cuda > *framework->cuda)
    return true;
  return std::ranges::all_of(main_targets(misfit.code), [&](auto& target) {
    return catalog::parse_capability(target) < misfit.capability;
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
    if (!misfit.is_wheel || misfit.unreadable_isa || !is_too_new(machine, misfit)) continue;
    report(misfit, msg("gpu-too-new-for-wheel.message", arguments_of(misfit)), verdict)
        .fixed_by(other_wheel(machine, misfit));
  }
}

/// cuDNN and TensorRT drop old GPUs on a timetable of their own, and their files do not show it.
void report_dropped_by_libraries(const Snapshot& machine, const EntryPoint& entry,
                                 Verdict& verdict) {
  for (const char* product : {"cudnn", "tensorrt"}) {
    const Library* library = library_of_product(entry, product);
    const auto version = library != nullptr ? library->found.value().file.version : std::nullopt;
    const auto oldest =
        version && version->size() >= 2 ? catalog::oldest_gpu_for(product, *version) : std::nullopt;
    for (const Device* gpu : oldest ? cuda_devices(machine) : std::vector<const Device*>()) {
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
    if (!misfit.is_wheel || misfit.unreadable_isa || is_too_new(machine, misfit)) continue;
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
    report(misfit, msg("no-code-for-gpu.message", arguments_of(misfit)), verdict)
        .fixed_by(recompile_for(misfit.capability));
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
      !toolkit->nvcc->version)
    return;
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
