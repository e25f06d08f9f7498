#include "machine/overrides.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "machine/ascend.hpp"
#include "machine/given_gpus.hpp"
#include "machine/names.hpp"
#include "machine/pasted.hpp"
#include "machine/queries.hpp"

namespace accelup {
namespace {

Error bad_value(const char* flag, const std::string& value, const char* example) {
  return {msg("given.bad_value", {{"flag", flag}, {"value", value}}),
          msg("given.example", {{"flag", flag}, {"example", example}})};
}

void forget_kernel(NvidiaFacts& nvidia) {
  const Message reason = msg("unknown.given_by_hand");
  nvidia.kernel = {};
  nvidia.kernel.loaded = Fact<Version>::unknown(reason);
  nvidia.kernel.on_disk = Fact<KernelModuleFile>::unknown(reason);
  nvidia.kernel.is_uvm_loaded = Fact<bool>::unknown(reason);
  nvidia.nodes = Fact<std::vector<DeviceNode>>::unknown(reason);
  nvidia.container_hook = Fact<std::string>::unknown(reason);
  nvidia.fabric = {};
  nvidia.nvml_error.reset();
  if (nvidia.driver.is_absent()) nvidia.driver = Fact<Version>::unknown(reason);
}

std::optional<Error> apply_system(System& system, const Overrides& given) {
  if (given.os) {
    const auto os = enumerator_named<Os>(to_lower(*given.os));
    if (!os) return bad_value("--os", *given.os, "linux|wsl|windows");
    system.os = *os;
  }
  if (given.architecture) {
    const std::string name = to_lower(*given.architecture);
    const bool is_arm = is_one_of(name, {"aarch64", "arm64", "sbsa"});
    if (!is_arm && !is_one_of(name, {"x86_64", "x86-64", "amd64", "x64"})) {
      return bad_value("--arch", name, "x86_64|aarch64");
    }
    system.architecture = is_arm ? "aarch64" : "x86_64";
  }
  if (given.distro) {
    const std::string name = to_lower(*given.distro);
    const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    system.distro = trim(name.substr(0, digits), " -:@");
    if (system.distro->empty()) return bad_value("--distro", name, "ubuntu24.04");
    system.distro_version =
        digits < name.size() ? std::optional(name.substr(digits)) : std::nullopt;
    system.distro_like.clear();
  }
  if (given.glibc) {
    const auto version = Version::parse(*given.glibc);
    if (!version || version->size() < 2) return bad_value("--glibc", *given.glibc, "2.28");
    system.glibc = *version;
  }
  return std::nullopt;
}

/// Ascend's driver has numbers such as 25.0.RC1, and that of Intel's NPU such as 1.19.0.
bool give_other_driver(Snapshot& machine, const Version& version) {
  if (!is_npu_driver(version.text()) || !devices_of(machine, "nvidia").empty()) return false;
  auto devices = machine.devices.value().value_or(std::vector<Device>());
  bool is_taken = false;
  for (Device& device : devices) {
    if (!device.is_npu || (device.vendor == "ascend") != (version.major_number() >= 20)) continue;
    device.driver_version = version.text();
    is_taken = true;
  }
  if (is_taken) machine.devices = std::move(devices);
  return is_taken;
}

/// An NPU's driver is recorded on the device, and stays when the device is given by hand.
void inherit_npu_driver(const Snapshot& machine, Device& given) {
  for (const Device* found : devices_of(machine, given.vendor)) {
    if (given.is_npu && found->is_npu && !given.driver_version) {
      given.driver_version = found->driver_version;
    }
  }
}

}  // namespace

bool is_npu_driver(std::string_view typed) {
  const auto version = Version::parse(trim(typed));
  return version && version->major_number() < 100;
}

void replace_devices(Snapshot& machine, std::vector<Device> devices) {
  machine.devices = std::move(devices);
  const NvidiaKernel detected = machine.nvidia.kernel;
  forget_kernel(machine.nvidia);
  // A driver that is running here stays the driver, so its own faults still count.
  if (detected.loaded.is_known()) machine.nvidia.kernel = detected;
}

Result<Snapshot> apply_overrides(Snapshot machine, const Overrides& given) {
  if (auto error = apply_system(machine.system, given)) return *error;
  if (given.os && why_system_is_unknown(machine)) {
    machine.system.kernel = Fact<std::string>::unknown(msg("unknown.given_by_hand"));
  }
  if (given.python_version) {
    const auto version = Version::parse(*given.python_version);
    if (!version || version->size() < 2) {
      return bad_value("--python-version", *given.python_version, "3.12");
    }
    if (machine.python.is_known()) {
      PythonEnvironment python = *machine.python;
      python.version = version;
      machine.python = std::move(python);
    }
  }
  if (!given.gpus.empty()) {
    std::vector<Device> devices;
    for (const std::string& name : given.gpus) {
      auto device = describe_gpu(name);
      if (!device) return device.error();
      if (auto error = ambiguity_of(*device)) return *error;
      inherit_npu_driver(machine, *device);
      devices.push_back(std::move(*device));
    }
    if (!given.architecture && std::ranges::any_of(devices, is_only_on_arm))
      machine.system.architecture = "aarch64";
    replace_devices(machine, std::move(devices));
  }
  if (given.driver) {
    const auto version = Version::parse(trim(*given.driver));
    if (version && give_other_driver(machine, *version)) return machine;
    // The floor catches a CUDA version given in its place.
    if (!version || !version->tail().empty() || version->major_number() < 100) {
      Error error = bad_value("--driver", *given.driver, "550.54.14");
      if (version && version->major_number() < 20)
        error.hint = error.hint.value().because(msg("given.not_cudas_number"));
      return error;
    }
    forget_kernel(machine.nvidia);
    machine.nvidia.driver = *version;
    machine.nvidia.driver_cuda.reset();
    machine.nvidia.is_driver_given = true;
  }
  return machine;
}

bool describes_an_npu(const Overrides& given) {
  if (is_npu_driver(given.driver.value_or(""))) return true;
  const auto described = apply_overrides({}, given);
  return described && described->devices.is_known() &&
         std::ranges::any_of(*described->devices, &Device::is_npu);
}

void forget_toolchain(Snapshot& machine, const Overrides& given) {
  machine.compilers.clear();
  if (!given.glibc) machine.system.glibc = Fact<Version>::unknown(msg("unknown.given_by_hand"));
}

void as_image(Snapshot& machine, const Overrides& given) {
  forget_toolchain(machine, given);
  if (!machine.ascend) return;
  auto facts = std::make_shared<AscendFacts>(*machine.ascend);
  facts->installations.clear();
  machine.ascend = std::move(facts);
}

}  // namespace accelup
