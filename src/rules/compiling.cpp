// What would stop nvcc, or a build that uses it.
#include "rules/compiling.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "machine/windows_variables.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"
#include "rules/rule.hpp"
#include "rules/vendors.hpp"
#include "rules/windows_fixes.hpp"

namespace accelup {
namespace {

std::optional<Compiling> compiling_with(const CudaToolkit* toolkit) {
  if (toolkit == nullptr || !toolkit->nvcc || !toolkit->nvcc->version) return std::nullopt;
  return Compiling{toolkit, &*toolkit->nvcc, toolkit->nvcc->version->first(2)};
}

/// A GPU of the machine, or an entry of a list of architectures to build for.
struct Wanted {
  catalog::Capability capability;
  Message evidence;
  std::optional<std::string> list;
};

void add_listed(const std::string& name, const std::string& list, std::vector<Wanted>& wanted) {
  for (const std::string_view entry : split(list, " ;,()")) {
    auto capability = catalog::parse_capability(entry);
    if (const auto* named = first_where(catalog::architectures(), [&](auto& known) {
          return known.name == before(entry, "+");
        })) {
      capability = named->capability;
    }
    if (capability) {
      wanted.push_back(
          {*capability, msg("evidence.list_asks", {{"name", name}, {"list", list}}), name});
    }
  }
}

std::vector<Wanted> wanted_architectures(const Snapshot& machine, Verdict& verdict) {
  std::vector<Wanted> wanted;
  verdict.can_judge(machine.devices);
  for (const Device* gpu : cuda_devices(machine)) {
    const auto capability = capability_of(*gpu);
    if (!capability) {
      verdict.skip(msg("unknown.gpu_architecture", {{"gpu", label_of(*gpu)}}));
      continue;
    }
    if (*capability > catalog::architectures().back().capability) {
      verdict.skip(msg("unknown.newer_than_catalog"));
    }
    wanted.push_back(
        {*capability, msg("evidence.has_gpu", {{"gpu", describe(*gpu)}}), std::nullopt});
  }
  for (const char* name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS", "CUDA_ARCH_BIN"}) {
    add_listed(name, variable_of(machine, name).value_or(""), wanted);
  }
  if (machine.build) {
    for (const auto& [name, list] : machine.build->architectures) add_listed(name, list, wanted);
  }
  return wanted;
}

/// Reports the first architecture that an nvcc predates, and says whether there was one.
bool report_too_old(const Snapshot& machine, const Compiling& nvcc, Severity severity,
                    Verdict& verdict) {
  for (const Wanted& wanted : wanted_architectures(machine, verdict)) {
    const catalog::Architecture* architecture = catalog::architecture_of(wanted.capability);
    if (architecture == nullptr || nvcc.cuda >= architecture->first_cuda) continue;
    const Message::Arguments arguments{{"cuda", nvcc.cuda.text()},
                                       {"arch", catalog::arch_name(wanted.capability)},
                                       {"first", architecture->first_cuda.text()}};
    verdict
        .report(severity, severity == Severity::note
                              ? msg("nvcc-too-old-for-gpu.later_on_path", arguments)
                              : msg("nvcc-too-old-for-gpu.message", arguments))
        .shown_by({nvcc.evidence(), wanted.evidence})
        .fixed_by(other_toolkit(
            machine, [&](auto& other) { return toolkit_compiles_for(other.cuda, *architecture); },
            msg("fix.get_toolkit_from", arguments)));
    return true;
  }
  return false;
}

void nvcc_too_old_for_gpu(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc || report_too_old(machine, *using_nvcc, Severity::warning, verdict)) return;
  const auto& home = machine.nvidia.cuda_home;
  const std::string search_path = variable_of(machine, "PATH").value_or("");
  for (const CudaToolkit& toolkit : machine.nvidia.toolkits) {
    const auto other = compiling_with(&toolkit);
    // Extension builders take CUDA_HOME's. One further down PATH is used only by mistake.
    const bool is_home = home && home->real_path == toolkit.root && !machine.build;
    const std::string folder = other ? path::parent(other->nvcc->path) : "";
    if (other && (is_home || (machine.windows ? is_on_windows_path(search_path, folder)
                                              : has(split(search_path, ":"), folder)))) {
      report_too_old(machine, *other, is_home ? Severity::warning : Severity::note, verdict);
    }
  }
}

void nvcc_arch_removed(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc) return;
  for (const Wanted& wanted : wanted_architectures(machine, verdict)) {
    const catalog::Architecture* architecture = catalog::architecture_of(wanted.capability);
    const auto last = architecture != nullptr ? architecture->last_cuda : std::nullopt;
    if (!last || using_nvcc->cuda <= *last) continue;
    const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                       {"arch", catalog::arch_name(wanted.capability)},
                                       {"last", last->text()},
                                       {"name", wanted.list.value_or("")}};
    Finding& finding = verdict
                           .report(wanted.list ? Severity::warning : failure_of_toolkit(machine),
                                   msg("nvcc-arch-removed.message", arguments))
                           .about(wanted.list.value_or("cuda"))
                           .shown_by({using_nvcc->evidence(), wanted.evidence});
    // The machine's GPUs come first, so an entry that gets here is one that none of them needs.
    finding.fixed_by(wanted.list ? fix::Steps{fix::manual(msg("nvcc-arch-removed.drop", arguments))}
                                 : other_toolkit(
                                       machine,
                                       [&](auto& other) {
                                         return other.cuda <= *last &&
                                                other.cuda >= architecture->first_cuda;
                                       },
                                       msg("nvcc-arch-removed.get_toolkit", arguments)));
    return;
  }
}

void nvcc_torch_cuda_mismatch(const Snapshot& machine, Verdict& verdict) {
  const Framework* torch = find_framework(machine, "torch");
  const auto& home = machine.nvidia.cuda_home;
  if (torch == nullptr || !torch->cuda || !home || has_only_other_vendors(machine)) return;
  const uint32_t major_number = torch->cuda->major_number();
  const auto using_nvcc = compiling_with(toolkit_at(machine, home->real_path));
  if (!using_nvcc || using_nvcc->cuda.major_number() == major_number) return;
  const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                     {"torch", torch->cuda->text()},
                                     {"path", home->path},
                                     {"source", home->chosen_by}};
  verdict.warning(msg("nvcc-torch-cuda-mismatch.message", arguments))
      .about("cuda")
      .shown_by({home->chosen_by == "default" ? msg("nvcc-torch-cuda-mismatch.default", arguments)
                                              : msg("nvcc-torch-cuda-mismatch.chosen", arguments),
                 using_nvcc->evidence()})
      .fixed_by(other_toolkit(
          machine, [&](auto& other) { return other.cuda.major_number() == major_number; },
          msg("nvcc-torch-cuda-mismatch.get_toolkit", arguments)));
}

void nvcc_missing(const Snapshot& machine, Verdict& verdict) {
  const NvidiaFacts& nvidia = machine.nvidia;
  const CudaToolkit* home =
      nvidia.cuda_home ? toolkit_at(machine, nvidia.cuda_home->real_path) : nullptr;
  const bool is_home_set = nvidia.cuda_home && nvidia.cuda_home->chosen_by.starts_with("CUDA_");
  const bool home_has_nvcc = home != nullptr && home->nvcc;
  if (home_has_nvcc || (nvidia.nvcc_on_path && !is_home_set)) return;
  const Component* runtime =
      first_where(machine.components, [](auto& component) { return component.name == "cuda"; });
  const Framework* framework =
      first_where(frameworks_of(machine), [](auto& other) { return other.backend == "cuda"; });
  const bool is_needed = find_package(machine, "deepspeed") != nullptr ||
                         (machine.build && machine.build->wants_cuda == true);
  if (!is_needed &&
      ((runtime == nullptr && framework == nullptr) || has_only_other_vendors(machine)))
    return;

  // Builds trust CUDA_HOME over PATH, so one that points at the wrong place defeats a good nvcc.
  const bool is_misled = is_home_set && (home != nullptr || nvidia.nvcc_on_path);
  Finding& finding = verdict.report(is_needed || is_misled ? Severity::warning : Severity::note,
                                    msg("nvcc-missing.message"));
  if (is_home_set) {
    finding.shown_by(msg("nvcc-missing.home", {{"variable", nvidia.cuda_home->chosen_by},
                                               {"path", nvidia.cuda_home->path}}));
  }
  if (!nvidia.nvcc_on_path) finding.shown_by(msg("nvcc-missing.not_on_path"));
  const Version wanted =
      framework != nullptr
          ? framework->cuda.value_or(Version())
          : (runtime != nullptr ? runtime->version.value_or(Version()) : Version());
  const auto suits = [&](const Compiling& other) {
    return wanted.size() == 0 || other.cuda.major_number() == wanted.major_number();
  };
  fix::Steps steps = other_toolkit(machine, suits, msg("nvcc-missing.get_toolkit"));
  if (steps.front().kind == FixStep::Kind::manual && machine.python.is_known() &&
      machine.python->kind == "conda" && wanted.size() >= 2 && wanted >= Version{12}) {
    steps = {fix::command(
        msg("nvcc-missing.get_toolkit"),
        {"conda", "install", "-c", "conda-forge", "cuda-nvcc=" + wanted.first(2).text()})};
  }
  finding.fixed_by(std::move(steps));
}

void opencv_too_old_for_cuda(const Snapshot& machine, Verdict& verdict) {
  if (!machine.build || !machine.build->opencv || machine.build->wants_cuda == false) return;
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  const auto first =
      using_nvcc ? catalog::first_opencv_for("cuda", using_nvcc->cuda) : std::nullopt;
  if (!using_nvcc || !first || *machine.build->opencv >= *first) return;
  const Message::Arguments arguments{{"opencv", machine.build->opencv->text()},
                                     {"cuda", using_nvcc->cuda.text()},
                                     {"first", first->text()},
                                     {"folder", machine.build->folder}};
  verdict.warning(msg("opencv-too-old-for-cuda.message", arguments))
      .shown_by({msg("opencv-too-old-for-cuda.source", arguments), using_nvcc->evidence()})
      .fixed_by(fix::command(msg("opencv-too-old-for-cuda.check_out", arguments),
                             {"git", "checkout", first->text()}));
}

}  // namespace

Message Compiling::evidence() const {
  return msg("evidence.nvcc", {{"path", nvcc->path}, {"version", text_of(nvcc->version)}});
}

std::optional<Compiling> nvcc_in_use(const Snapshot& machine, Verdict& verdict) {
  const CudaToolkit* toolkit = machine.build && machine.build->toolkit
                                   ? toolkit_at(machine, *machine.build->toolkit)
                                   : nullptr;
  if (toolkit == nullptr) toolkit = active_toolkit(machine);
  if (toolkit != nullptr && toolkit->nvcc && !toolkit->nvcc->version) {
    verdict.skip(msg("unknown.version_not_stated", {{"path", toolkit->nvcc->path}}));
  }
  return compiling_with(toolkit);
}

fix::Steps other_toolkit(const Snapshot& machine,
                         const std::function<bool(const Compiling&)>& suits, Message advice) {
  for (const CudaToolkit& toolkit : machine.nvidia.toolkits) {
    const auto other = compiling_with(&toolkit);
    if (!other || !suits(*other)) continue;
    fix::Steps steps{
        fix::set_variable(msg("fix.use_toolkit", {{"version", other->cuda.text()}}), "CUDA_HOME",
                          toolkit.root),
        fix::prepend_to(msg("fix.toolkit_on_path"), "PATH", path::join(toolkit.root, "bin"))};
    if (machine.windows) steps = fix::switch_on_windows(machine, toolkit, steps.front().text);
    if (machine.build && machine.build->toolkit && machine.build->toolkit != toolkit.root) {
      steps.push_back(fix::manual(msg("fix.configure_afresh")));
    }
    return steps;
  }
  return {fix::manual(std::move(advice))};
}

Rules compiling_rules() {
  return {
      {"nvcc-missing", nvcc_missing},
      {"nvcc-too-old-for-gpu", nvcc_too_old_for_gpu},
      {"nvcc-arch-removed", nvcc_arch_removed},
      {"nvcc-torch-cuda-mismatch",
       nvcc_torch_cuda_mismatch,
       {"driver-too-old", "nvcc-arch-removed"}},
      {"opencv-too-old-for-cuda", opencv_too_old_for_cuda},
  };
}

}  // namespace accelup
