// What would stop nvcc, or a build that uses it.
#include <functional>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

/// An nvcc whose release is known.
struct Compiling {
  const Nvcc* nvcc;
  Version cuda;

  [[nodiscard]] Message evidence() const {
    return msg("evidence.nvcc", {{"path", nvcc->path}, {"version", text_of(nvcc->version)}});
  }
};

std::optional<Compiling> compiling_with(const CudaToolkit* toolkit) {
  if (toolkit == nullptr || !toolkit->nvcc || !toolkit->nvcc->version) return std::nullopt;
  return Compiling{&*toolkit->nvcc, toolkit->nvcc->version->first(2)};
}

/// The nvcc that the build at hand is configured with, or else the one that a new build would find.
std::optional<Compiling> nvcc_in_use(const Snapshot& machine, Verdict& verdict) {
  const CudaToolkit* toolkit = machine.build && machine.build->toolkit
                                   ? toolkit_at(machine, *machine.build->toolkit)
                                   : nullptr;
  if (toolkit == nullptr) toolkit = active_toolkit(machine);
  if (toolkit != nullptr && toolkit->nvcc && !toolkit->nvcc->version)
    verdict.skip(msg("unknown.version_not_stated", {{"path", toolkit->nvcc->path}}));
  return compiling_with(toolkit);
}

/// Switches to an installed toolkit that suits, or else gives the advice to get one.
fix::Steps other_toolkit(const Snapshot& machine, const std::function<bool(const Version&)>& suits,
                         Message advice) {
  for (const CudaToolkit& toolkit : machine.nvidia.toolkits) {
    const auto other = compiling_with(&toolkit);
    if (!other || !suits(other->cuda)) continue;
    return {fix::set_variable(msg("fix.use_toolkit", {{"version", other->cuda.text()}}),
                              "CUDA_HOME", toolkit.root),
            fix::prepend_to(msg("fix.toolkit_on_path"), "PATH", path::join(toolkit.root, "bin"))};
  }
  return {fix::manual(std::move(advice))};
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
        }))
      capability = named->capability;
    if (capability)
      wanted.push_back(
          {*capability, msg("evidence.list_asks", {{"name", name}, {"list", list}}), name});
  }
}

std::vector<Wanted> wanted_architectures(const Snapshot& machine, Verdict& verdict) {
  std::vector<Wanted> wanted;
  verdict.can_judge(machine.devices);
  for (const Device* gpu : cuda_devices(machine)) {
    if (const auto capability = capability_of(*gpu))
      wanted.push_back(
          {*capability, msg("evidence.has_gpu", {{"gpu", describe(*gpu)}}), std::nullopt});
  }
  for (const char* name : {"TORCH_CUDA_ARCH_LIST", "CUDAARCHS", "CUDA_ARCH_BIN"})
    add_listed(name, variable_of(machine, name).value_or(""), wanted);
  if (machine.build) {
    for (const auto& [name, list] : machine.build->architectures) add_listed(name, list, wanted);
  }
  return wanted;
}

void nvcc_too_old_for_gpu(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc) return;
  for (const Wanted& wanted : wanted_architectures(machine, verdict)) {
    const catalog::Architecture* architecture = catalog::architecture_of(wanted.capability);
    if (architecture == nullptr || using_nvcc->cuda >= architecture->first_cuda) continue;
    const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                       {"arch", catalog::arch_name(wanted.capability)},
                                       {"first", architecture->first_cuda.text()}};
    verdict.warning(msg("nvcc-too-old-for-gpu.message", arguments))
        .shown_by({using_nvcc->evidence(), wanted.evidence})
        .fixed_by(other_toolkit(
            machine, [&](auto& cuda) { return toolkit_compiles_for(cuda, *architecture); },
            msg("fix.get_toolkit_from", arguments)));
    return;
  }
}

void nvcc_arch_removed(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc) return;
  for (const Wanted& wanted : wanted_architectures(machine, verdict)) {
    const catalog::Architecture* architecture = catalog::architecture_of(wanted.capability);
    // The catalog starts at Kepler. CUDA 8.0 was the last for what came before.
    const auto last = architecture != nullptr
                          ? architecture->last_cuda
                          : (wanted.capability < 30 ? std::optional(Version{8, 0}) : std::nullopt);
    if (!last || using_nvcc->cuda <= *last) continue;
    const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                       {"arch", catalog::arch_name(wanted.capability)},
                                       {"last", last->text()},
                                       {"name", wanted.list.value_or("")}};
    Finding& finding = verdict
                           .report(wanted.list ? Severity::warning : failure_of_toolkit(machine),
                                   msg("nvcc-arch-removed.message", arguments))
                           .shown_by({using_nvcc->evidence(), wanted.evidence});
    // The machine's GPUs come first, so an entry that gets here is one that none of them needs.
    finding.fixed_by(wanted.list ? fix::Steps{fix::manual(msg("nvcc-arch-removed.drop", arguments))}
                                 : other_toolkit(
                                       machine, [&](auto& cuda) { return cuda <= *last; },
                                       msg("nvcc-arch-removed.get_toolkit", arguments)));
    return;
  }
}

void nvcc_torch_cuda_mismatch(const Snapshot& machine, Verdict& verdict) {
  const Framework* torch = find_framework(machine, "torch");
  const auto& home = machine.nvidia.cuda_home;
  if (torch == nullptr || !torch->cuda || !home) return;
  const uint32_t major_number = torch->cuda->major_number();
  const auto using_nvcc = compiling_with(toolkit_at(machine, home->real_path));
  if (!using_nvcc || using_nvcc->cuda.major_number() == major_number) return;
  const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                     {"torch", torch->cuda->text()},
                                     {"path", home->path},
                                     {"source", home->chosen_by}};
  verdict.warning(msg("nvcc-torch-cuda-mismatch.message", arguments))
      .shown_by({home->chosen_by == "default" ? msg("nvcc-torch-cuda-mismatch.default", arguments)
                                              : msg("nvcc-torch-cuda-mismatch.chosen", arguments),
                 using_nvcc->evidence()})
      .fixed_by(other_toolkit(
          machine, [&](auto& cuda) { return cuda.major_number() == major_number; },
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
  if (runtime == nullptr && framework == nullptr && !is_needed) return;

  // Builds trust CUDA_HOME over PATH, so one that points at the wrong place defeats a good nvcc.
  const bool is_misled = is_home_set && (home != nullptr || nvidia.nvcc_on_path);
  Finding& finding = verdict.report(is_needed || is_misled ? Severity::warning : Severity::note,
                                    msg("nvcc-missing.message"));
  if (is_home_set)
    finding.shown_by(msg("nvcc-missing.home", {{"variable", nvidia.cuda_home->chosen_by},
                                               {"path", nvidia.cuda_home->path}}));
  if (!nvidia.nvcc_on_path) finding.shown_by(msg("nvcc-missing.not_on_path"));
  const Version wanted =
      framework != nullptr
          ? framework->cuda.value_or(Version())
          : (runtime != nullptr ? runtime->version.value_or(Version()) : Version());
  const auto suits = [&](const Version& cuda) {
    return wanted.size() == 0 || cuda.major_number() == wanted.major_number();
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

void gcc_unsupported_by_nvcc(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc || !using_nvcc->nvcc->host_compiler) return;
  const Nvcc& nvcc = *using_nvcc->nvcc;
  const Compiler* host = first_where(
      machine.compilers, [&](auto& compiler) { return compiler.path == nvcc.host_compiler; });
  if (host == nullptr || !host->version)
    return verdict.skip(
        msg("unknown.version_not_stated", {{"path", nvcc.host_compiler.value_or("")}}));
  const auto newest_of = [&](const std::string& family) {
    const auto stated = family == "clang" ? nvcc.newest_clang : nvcc.newest_gcc;
    return stated ? stated : catalog::newest_host_compiler(using_nvcc->cuda, family);
  };
  const auto newest = newest_of(host->family);
  if (!newest) return verdict.skip(msg("unknown.newer_than_catalog"));
  if (host->version->major_number() <= *newest) return;

  const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                     {"family", title_of(host->family)},
                                     {"version", host->version->text()},
                                     {"newest", std::to_string(*newest)},
                                     {"path", host->path}};
  Finding& finding =
      verdict.warning(msg("gcc-unsupported-by-nvcc.message", arguments))
          .shown_by({using_nvcc->evidence(), msg("gcc-unsupported-by-nvcc.calls", arguments)});
  const Compiler* best = nullptr;
  for (const Compiler& other : machine.compilers) {
    const bool is_accepted =
        other.family == "gcc" && other.version && other.version->major_number() <= newest_of("gcc");
    if (is_accepted && (best == nullptr || best->version < other.version)) best = &other;
  }
  const std::string number = std::to_string(newest_of("gcc").value_or(*newest));
  const bool is_debian = fix::family_of(machine) == fix::Family::ubuntu ||
                         fix::family_of(machine) == fix::Family::debian;
  if (best == nullptr)
    finding.fixed_by(
        fix::install_packages(machine, msg("gcc-unsupported-by-nvcc.install"),
                              {is_debian ? "g++-" + number : "gcc" + number + "-c++"}));
  const std::string gcc = best != nullptr ? best->path : "/usr/bin/gcc-" + number;
  finding.fixed_by(fix::set_variable(
      msg("gcc-unsupported-by-nvcc.choose"), "NVCC_PREPEND_FLAGS",
      "-ccbin " + path::join(path::parent(gcc), replace_all(path::name(gcc), "gcc", "g++"))));
}

void glibc_too_new_for_cuda(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc || !verdict.has_value(machine.system.glibc) ||
      *machine.system.glibc < Version{2, 41})
    return;
  // conda's compilers bring the headers of an older glibc with them.
  if (contains(using_nvcc->nvcc->host_compiler.value_or(""), "-conda-")) return;
  if (!using_nvcc->nvcc->has_noexcept_maths) return verdict.skip(msg("unknown.no_maths_header"));
  if (using_nvcc->nvcc->has_noexcept_maths == true) return;
  verdict
      .warning(msg("glibc-too-new-for-cuda.message",
                   {{"cuda", using_nvcc->cuda.text()}, {"glibc", machine.system.glibc->text()}}))
      .shown_by({using_nvcc->evidence(), msg("glibc-too-new-for-cuda.header")})
      .fixed_by(other_toolkit(
          machine, [](auto& cuda) { return cuda >= Version{13}; },
          msg("glibc-too-new-for-cuda.get_toolkit")));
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

Rules compiling_rules() {
  return {
      {"nvcc-missing", nvcc_missing},
      {"nvcc-too-old-for-gpu", nvcc_too_old_for_gpu},
      {"nvcc-arch-removed", nvcc_arch_removed},
      {"nvcc-torch-cuda-mismatch", nvcc_torch_cuda_mismatch},
      {"gcc-unsupported-by-nvcc", gcc_unsupported_by_nvcc},
      {"glibc-too-new-for-cuda", glibc_too_new_for_cuda},
      {"opencv-too-old-for-cuda", opencv_too_old_for_cuda},
  };
}

}  // namespace accelup
