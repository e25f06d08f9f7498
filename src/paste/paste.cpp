// Puts together what each reader found.
#include "paste/paste.hpp"

#include <algorithm>
#include <utility>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "catalog/gpus.hpp"
#include "machine/given_gpus.hpp"
#include "machine/pasted.hpp"
#include "machine/queries.hpp"
#include "machine/snapshot_json.hpp"
#include "paste/software.hpp"

namespace accelup {
namespace paste {
namespace {

struct Tool {
  std::string name;
  Sighting shown;
};

struct Paste {
  std::vector<Tool> tools;  ///< The most exact first.
  std::optional<Survey> survey;
  std::optional<NvccBanner> nvcc;
  std::optional<Listing> listing;

  [[nodiscard]] bool is_empty() const { return tools.empty() && !survey && !nvcc && !listing; }
};

Paste read_all(std::string_view text) {
  const std::string clean = cleaned(text);
  const auto lines = lines_of(clean);
  Paste paste{.tools = {{"nvidia-smi", read_smi_query(lines)},
                        {"nvidia-smi", read_smi_table(lines)},
                        {"nvidia-smi", read_smi_list(lines)},
                        {"deviceQuery", read_device_query(lines)},
                        {"npu-smi", read_npu_smi(lines)},
                        {"rocminfo", read_rocminfo(lines)}},
              .survey = read_collect_env(lines),
              .nvcc = read_nvcc(lines),
              .listing = read_packages(lines)};
  if (paste.survey) paste.tools.push_back({"collect_env", paste.survey->hardware});
  std::erase_if(paste.tools, [](const Tool& tool) { return tool.shown.is_empty(); });
  return paste;
}

template <class... Facts>
void leave_unknown(Facts&... facts) {
  ((facts = facts.is_known() ? facts : Facts::unknown(not_pasted())), ...);
}

std::optional<Os> os_in(const Paste& paste) {
  if (paste.survey && paste.survey->hardware.os) return paste.survey->hardware.os;
  for (const Tool& tool : paste.tools) {
    if (tool.shown.os) return tool.shown.os;
  }
  if (paste.nvcc && paste.nvcc->os) return paste.nvcc->os;
  return paste.listing ? paste.listing->os : std::nullopt;
}

void add_system(const Paste& paste, Snapshot& machine) {
  System& system = machine.system;
  if (paste.survey) system = paste.survey->system;
  leave_unknown(system.kernel, system.glibc, system.container, system.is_secure_boot_on,
                system.shared_memory_bytes, system.docker);
  const auto os = os_in(paste);
  system.os = os.value_or(Os::gnu_linux);
  if (paste.survey && paste.survey->is_macos) {
    system.kernel = Fact<std::string>::unknown(msg("paste.macos"));
  } else if (!os) {
    system.kernel = Fact<std::string>::unknown(msg("paste.no_system"));
  }
}

/// A name tells the architecture only if every model that it could mean has the same.
void identify(Device& gpu) {
  if (gpu.vendor != "nvidia" || gpu.arch) return;
  auto capability = catalog::nvidia_model(after(gpu.pci_id.value_or(""), ":")).capability;
  const auto named = catalog::capabilities_of_name(gpu.name.value_or(""));
  if (!capability && named.size() == 1) capability = named.front();
  if (capability) gpu.arch = catalog::arch_name(*capability);
}

void add_failure(const Tool& tool, const std::string& words, Snapshot& machine) {
  machine.unreadable.push_back(msg("paste.tool_failed", {{"tool", tool.name}, {"words", words}}));
  if (tool.name != "nvidia-smi") return;
  NvidiaFacts& nvidia = machine.nvidia;
  if (contains(words, "Driver/library version mismatch")) {
    nvidia.nvml_error =
        msg("worker.nvml_error", {{"code", "18"}, {"text", "Driver/library version mismatch"}});
  } else {
    nvidia.nvml_failure = machine.unreadable.back();
  }
  if (contains_any(words, {"couldn't communicate with the NVIDIA driver", "Driver Not Loaded"}) &&
      machine.system.os == Os::gnu_linux) {
    nvidia.kernel.loaded = Fact<Version>::absent();
  }
}

void add_alarms(const std::vector<ChipAlarm>& alarms, Snapshot& machine) {
  auto facts = std::make_shared<AscendFacts>();
  leave_unknown(facts->driver, facts->nodes, facts->is_module_loaded, facts->python_modules);
  facts->alarms = alarms;
  machine.ascend = std::move(facts);
}

void add_hardware(const Paste& paste, Snapshot& machine) {
  NvidiaFacts& nvidia = machine.nvidia;
  leave_unknown(nvidia.driver, nvidia.kernel.loaded, nvidia.kernel.on_disk,
                nvidia.kernel.is_uvm_loaded, nvidia.nodes, nvidia.fabric.manager,
                nvidia.fabric.is_running, nvidia.container_hook);
  std::vector<Device> devices;
  for (const Tool& tool : paste.tools) {
    const Sighting& shown = tool.shown;
    merge_devices(devices, shown.devices);
    if (shown.driver && !nvidia.driver.is_known()) nvidia.driver = *shown.driver;
    if (!nvidia.driver_cuda) nvidia.driver_cuda = shown.driver_cuda;
    if (shown.is_disputed)
      machine.unreadable.push_back(msg("paste.disputed", {{"tool", tool.name}}));
    if (shown.driver && !nvidia.driver.is(*shown.driver)) {
      machine.unreadable.push_back(msg("paste.other_driver", {{"tool", tool.name},
                                                              {"other", shown.driver->text()},
                                                              {"driver", nvidia.driver->text()}}));
    }
    if (shown.failure) add_failure(tool, *shown.failure, machine);
    if (!shown.alarms.empty()) add_alarms(shown.alarms, machine);
  }
  std::ranges::for_each(devices, identify);
  if (machine.system.architecture.empty() && std::ranges::any_of(devices, is_only_on_arm)) {
    machine.system.architecture = "aarch64";
  }
  // Each tool sees one vendor's devices at most, so finding none proves nothing.
  machine.devices = Fact<std::vector<Device>>::unknown(msg("paste.no_devices"));
  if (!devices.empty()) machine.devices = std::move(devices);
}

/// A PyTorch that started on a driver of an older major has NVIDIA's forward-compatibility
/// libraries, which work on data-centre GPUs alone.
void allow_for_compatibility(const Survey& survey, Snapshot& machine) {
  const auto offered = driver_cuda(machine);
  if (!survey.is_cuda_available || !survey.torch || !survey.torch->cuda || !offered) return;
  const Version needed{survey.torch->cuda->major_number(), 0};
  const bool has_consumer_card = std::ranges::any_of(cuda_devices(machine), [](const Device* gpu) {
    return contains_any(label_of(*gpu), {"GeForce", "TITAN"});
  });
  if (*offered < needed && !has_consumer_card) machine.nvidia.driver_cuda = needed;
}

void add_survey(const Survey& survey, Snapshot& machine) {
  machine.variables = survey.variables;
  // The variable is judged against all the GPUs, which collect_env has only if it has the driver.
  if (!survey.hardware.driver) machine.variables.erase("CUDA_VISIBLE_DEVICES");
  append(machine.components, survey.components);
  if (survey.gcc && machine.system.os != Os::windows) {
    machine.compilers.push_back({"gcc", "gcc", survey.gcc});
  }
  allow_for_compatibility(survey, machine);
}

/// The tools say which nvcc is on `PATH`, and not where it is.
void add_toolkit(const Version& nvcc, Snapshot& machine) {
  const std::string place = "nvcc";
  machine.nvidia.toolkits.push_back({.root = place,
                                     .version = nvcc.first(2),
                                     .source = "nvcc",
                                     .nvcc = Nvcc{.path = place, .version = nvcc}});
  machine.nvidia.nvcc_on_path = place;
  machine.nvidia.cuda_home = {.path = place, .real_path = place, .chosen_by = "PATH"};
  machine.components.push_back({"cuda", nvcc, place, "nvcc"});
}

void add_python(const Paste& paste, Snapshot& machine) {
  machine.python = Fact<PythonEnvironment>::unknown(msg("paste.no_packages"));
  if (!paste.listing && !paste.survey) return;
  Listing listing = paste.listing.value_or(Listing());
  const auto torch = paste.survey ? paste.survey->torch : std::nullopt;
  if (paste.survey && paste.survey->python) listing.python = paste.survey->python;
  const ListedPackage* listed =
      first_where(listing.packages, [](const auto& package) { return package.name == "torch"; });
  // The pip on PATH may belong to another Python than the one that imported PyTorch.
  if (torch && listed != nullptr &&
      !catalog::is_same_minor(listed->version, torch->version.value())) {
    machine.unreadable.push_back(msg("paste.other_python", {{"listed", listed->version.text()},
                                                            {"imported", torch->version->text()}}));
    listing = {.python = listing.python};
  }
  machine.python = python_of(listing, torch, machine);
  for (const Package& package : machine.python->packages) {
    for (const auto& [wheel, product] : {std::pair("nvidia-cuda-runtime", "cuda"),
                                         {"nvidia-cudnn-cu", "cudnn"},
                                         {"nvidia-nccl-cu", "nccl"}}) {
      if (!package.name.starts_with(wheel)) continue;
      machine.components.push_back({product, package.version, package.name, "wheel"});
    }
  }
}

Result<Snapshot> machine_of(const Paste& paste) {
  if (std::ranges::any_of(
          paste.tools, [](const Tool& tool) { return tool.shown.devices.size() > device_limit; })) {
    return Error{msg("paste.too_many_devices", {{"limit", std::to_string(device_limit)}})};
  }
  if (paste.listing && paste.listing->packages.size() > package_limit) {
    return Error{msg("paste.too_many_packages", {{"limit", std::to_string(package_limit)}})};
  }
  Snapshot machine;
  add_system(paste, machine);
  add_hardware(paste, machine);
  if (paste.nvcc) {
    add_toolkit(paste.nvcc->version, machine);
  } else if (paste.survey && paste.survey->nvcc) {
    add_toolkit(*paste.survey->nvcc, machine);
  }
  if (paste.survey) add_survey(*paste.survey, machine);
  add_python(paste, machine);
  return machine;
}

}  // namespace
}  // namespace paste

Result<Snapshot> read_machine(std::string_view text) {
  if (contains(text, "\"accelup-snapshot\"")) return read_snapshot(text);
  if (const auto found = paste::read_all(text); !found.is_empty()) return machine_of(found);
  // What is left is empty, damaged JSON or something else altogether.
  auto machine = read_snapshot(text);
  if (machine || machine.error().message != msg("snapshot.not_one")) return machine;
  return Error{msg("paste.unrecognised"), msg("paste.hint")};
}

}  // namespace accelup
