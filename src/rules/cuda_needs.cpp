#include "rules/cuda_needs.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/gpu_fit.hpp"

namespace accelup {
namespace {

bool is_in_compat_folder(const LibraryFile& file) {
  return std::ranges::any_of(split(file.real_path, "/"), [](auto name) {
    return name == "compat" || name.starts_with("cuda-compat");
  });
}

std::optional<Version> cuda_of_code(const GpuCode& code) {
  std::optional<Version> cuda = code.toolkit;
  for (const GpuTarget& target : code.targets) {
    if (!code.toolkit && target.isa) cuda = std::max(cuda, catalog::cuda_of_ptx_isa(*target.isa));
  }
  return cuda;
}

bool supports(const Snapshot& machine, const CudaNeed& need,
              const catalog::Architecture& architecture) {
  const auto code = main_gpu_code(machine, need.subject);
  const Fit fit = code ? fit_of(*code, architecture.capability, std::nullopt).fit : Fit::unknown;
  return fit == Fit::unknown ? toolkit_compiles_for(need.cuda, architecture) : runs(fit);
}

}  // namespace

std::optional<Version> cuda_needed_by(const Snapshot& machine, const EntryPoint& entry) {
  if (const Framework* framework = find_framework(machine, entry.name);
      framework != nullptr && framework->cuda) {
    return framework->cuda;
  }
  for (const Library& library : entry.libraries) {
    const LibraryName name = parse_library_name(library.name);
    if (!name.version || !is_one_of(name.stem, {"libcudart", "libcublas", "libcublasLt"})) continue;
    // Before 11 the soname has the minor too.
    if (name.version->major_number() >= 11) return name.version->first(1);
    if (name.stem == "libcudart") return name.version;
  }
  // The runtime is linked in, and came from the toolkit that compiled the kernels.
  return entry.gpu_code.empty() ? std::nullopt : cuda_of_code(entry.gpu_code.front());
}

std::vector<CudaNeed> cuda_needs(const Snapshot& machine) {
  std::vector<CudaNeed> needs;
  for (const Framework& framework : frameworks_of(machine)) {
    if (framework.backend == "cuda" && framework.cuda &&
        !is_one_of(framework.name, {"torchvision", "torchaudio"})) {
      needs.push_back({framework.name, *framework.cuda, framework.path});
    }
  }
  for (const EntryPoint& entry : machine.entry_points) {
    const bool is_named = entry.kind == EntryKind::program || entry.kind == EntryKind::process;
    if (const auto cuda = is_named ? cuda_needed_by(machine, entry) : std::nullopt) {
      needs.push_back({entry.name, *cuda, entry.path});
    }
  }
  if (const CudaToolkit* toolkit = active_toolkit(machine);
      toolkit != nullptr && toolkit->version) {
    // Beside other work, a toolkit that nothing points at is not in use.
    const auto& home = machine.nvidia.cuda_home;
    const bool is_chosen = machine.nvidia.nvcc_on_path || (home && home->chosen_by != "default");
    if (is_chosen || needs.empty()) {
      needs.push_back({"cuda", toolkit->version->first(2), toolkit->root});
    }
  }
  return needs;
}

std::optional<HostRequirements> host_requirements(const Snapshot& machine) {
  auto needs = cuda_needs(machine);
  // A framework brings its own libraries, so a toolkit beside it sets no limit.
  if (needs.size() > 1) std::erase_if(needs, [](auto& need) { return need.subject == "cuda"; });
  // A runtime image may have its libraries alone, with nothing that points at them.
  for (const Component& component : machine.components) {
    if (needs.empty() && machine.system.is_image && component.name == "cuda" && component.version) {
      needs.push_back({"cuda", component.version->first(2), component.path});
    }
  }
  if (needs.empty()) return std::nullopt;
  HostRequirements requirements{.cuda = std::ranges::max_element(needs, {}, &CudaNeed::cuda)->cuda};
  requirements.oldest_driver = catalog::oldest_driver_for(requirements.cuda);
  for (const catalog::Architecture& architecture : catalog::architectures()) {
    if (architecture.is_tegra && machine.system.architecture != "aarch64") continue;
    if (std::ranges::all_of(needs,
                            [&](auto& need) { return supports(machine, need, architecture); })) {
      requirements.gpus.push_back(catalog::arch_name(architecture.capability));
    }
  }
  return requirements;
}

std::vector<const Library*> driver_libraries(const Snapshot& machine, std::string_view name) {
  std::vector<const Library*> libraries;
  std::vector<std::string> seen;
  const auto has_it = [&](const EntryPoint& entry) {
    return std::ranges::any_of(
        entry.libraries, [&](auto& library) { return library.found && library.name == name; });
  };
  // What a running process has mapped is all that matters for it.
  const EntryPoint* running = first_where(machine.entry_points, [&](auto& entry) {
    return entry.kind == EntryKind::process && has_it(entry);
  });
  for (const EntryPoint& entry : machine.entry_points) {
    if (running != nullptr && &entry != running) continue;
    for (const Library& library : entry.libraries) {
      if (library.name != name || !library.found || has(seen, library.found->file.real_path)) {
        continue;
      }
      seen.push_back(library.found->file.real_path);
      libraries.push_back(&library);
    }
  }
  return libraries;
}

bool is_compat(const Snapshot& machine, const LibraryFile& file) {
  if (is_in_compat_folder(file)) return true;
  // Some container runtimes mount the image's compat files over the system's folder.
  return file.version && !machine.nvidia.driver.is(*file.version) &&
         machine.system.container.is_known() &&
         std::ranges::any_of(machine.library_files, [&](auto& other) {
           return is_in_compat_folder(other) && other.version == file.version;
         });
}

std::optional<Version> usable_cuda(const Snapshot& machine) {
  std::optional<Version> cuda = driver_cuda(machine);
  for (const Library* library : driver_libraries(machine, "libcuda.so.1")) {
    const LibraryFile& file = library->found.value().file;
    if (!cuda || !is_compat(machine, file)) continue;
    const auto offered = file.version ? catalog::cuda_of_driver(*file.version) : std::nullopt;
    cuda = offered ? std::max(cuda, offered) : std::nullopt;
  }
  return cuda;
}

std::optional<Message> nvml_problem(const Snapshot& machine) {
  const NvidiaFacts& nvidia = machine.nvidia;
  if (nvidia.nvml_failure || !nvidia.nvml_error) return nvidia.nvml_failure;
  constexpr std::string_view driver_not_loaded = "9";
  const auto code = nvidia.nvml_error->arguments.find("code");
  const bool is_expected =
      code == nvidia.nvml_error->arguments.end() || code->second == driver_not_loaded;
  return is_expected && devices_of(machine, "nvidia").empty() ? std::nullopt : nvidia.nvml_error;
}

}  // namespace accelup
