// A GPU that the kernel's driver does not have.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

using fix::Family;

std::vector<const Device*> gpus_bound_to(const Snapshot& machine, Words drivers) {
  auto gpus = devices_of(machine, "nvidia");
  std::erase_if(gpus, [&](auto* gpu) {
    return !gpu->kernel_driver.is_known() || !is_one_of(*gpu->kernel_driver, drivers);
  });
  return gpus;
}

Message binding_of(const Device& gpu) {
  const Message::Arguments arguments{{"gpu", label_of(gpu)},
                                     {"bus", gpu.bus_id.value_or("?")},
                                     {"driver", gpu.kernel_driver.value().value_or("")}};
  return gpu.kernel_driver.is_known() ? msg("evidence.bound", arguments)
                                      : msg("evidence.unbound", arguments);
}

/// A GPU with no driver while the module is not loaded. Skips the rule if that cannot be told.
const Device* driverless_gpu(const Snapshot& machine, Verdict& verdict) {
  if (!verdict.can_judge(machine.devices) || devices_of(machine, "nvidia").empty()) return nullptr;
  if (!verdict.can_judge(machine.nvidia.kernel.loaded) || machine.nvidia.kernel.loaded.is_known()) {
    return nullptr;
  }
  const auto gpus = devices_of(machine, "nvidia");
  const auto* found = first_where(gpus, [](auto* gpu) { return gpu->kernel_driver.is_absent(); });
  return found != nullptr ? *found : nullptr;
}

bool is_module_refused(const Snapshot& machine) {
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  return machine.system.is_secure_boot_on.is(true) && kernel.loaded.is_absent() &&
         kernel.on_disk.is_known() && kernel.on_disk->is_signer_enrolled != true &&
         (kernel.on_disk->signer.is_absent() || !kernel.nvidia_blacklist);
}

/// An old card beside a newer one that works, as for a display. No one driver serves both.
bool is_left_behind(const Snapshot& machine, const Device* gpu) {
  const auto& loaded = machine.nvidia.kernel.loaded;
  return loaded.is_known() && has_dropped(*loaded, *gpu) && !gpu->kernel_driver.is("nvidia") &&
         !gpu->kernel_driver.is_unknown() && !gpus_bound_to(machine, {"nvidia"}).empty();
}

void nouveau_owns_gpu(const Snapshot& machine, Verdict& verdict) {
  auto gpus = gpus_bound_to(machine, {"nouveau", "nova", "NovaCore", "nova_core"});
  std::erase_if(gpus, [&](auto* gpu) { return is_left_behind(machine, gpu); });
  if (!verdict.can_judge(machine.devices) || gpus.empty()) return;
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  Finding& finding = verdict.report(
      gpus_bound_to(machine, {"nvidia"}).empty() ? Severity::error : Severity::warning,
      msg("nouveau-owns-gpu.message",
          {{"gpu", label_of(*gpus.front())}, {"driver", *gpus.front()->kernel_driver}}));
  for (const Device* gpu : gpus) finding.shown_by(binding_of(*gpu));
  if (machine.system.container.is_known()) {
    finding.fixed_by(fix::manual(msg("driver-not-loaded.on_host")));
    return;
  }
  if (kernel.on_disk.is_absent()) {
    // Blacklisting now would leave the display with no driver at all.
    finding
        .shown_by(
            msg("evidence.no_module", {{"kernel", machine.system.kernel.value().value_or("?")}}))
        .fixed_by(
            {fix::install_driver(machine, msg("nouveau-owns-gpu.install_first")), fix::reboot()});
    return;
  }
  const std::string rival = gpus.front()->kernel_driver.is("nouveau") ? "nouveau" : "nova_core";
  if (kernel.nouveau_blacklist && rival == "nouveau") {
    finding.shown_by(msg("nouveau-owns-gpu.blacklisted", {{"place", *kernel.nouveau_blacklist}}));
  } else {
    finding.fixed_by(fix::as_root(
        msg("nouveau-owns-gpu.blacklist"),
        {"sh", "-c",
         "echo blacklist " + rival + " > /etc/modprobe.d/blacklist-" + rival + ".conf"}));
  }
  finding.fixed_by({fix::rebuild_initramfs(machine, msg("fix.rebuild_initramfs")), fix::reboot()});
}

void secure_boot_rejects_module(const Snapshot& machine, Verdict& verdict) {
  if (driverless_gpu(machine, verdict) == nullptr && gpus_bound_to(machine, {"nouveau"}).empty()) {
    return;
  }
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  if (!verdict.has_value(kernel.on_disk) || !verdict.can_judge(machine.system.is_secure_boot_on) ||
      !is_module_refused(machine)) {
    return;
  }
  const KernelModuleFile& file = *kernel.on_disk;
  // With nouveau in the way, only a signature known to be bad shows a second fault.
  if (!gpus_bound_to(machine, {"nouveau"}).empty() && !file.signer.is_absent() &&
      file.is_signer_enrolled != false) {
    return;
  }
  Finding& finding =
      verdict.error(msg("secure-boot-rejects-module.message"))
          .shown_by(msg("secure-boot-rejects-module.not_loaded", {{"path", file.path}}));
  if (file.signer.is_absent()) finding.shown_by(msg("secure-boot-rejects-module.unsigned"));
  if (file.signer.is_known()) {
    finding.shown_by(
        file.is_signer_enrolled
            ? msg("secure-boot-rejects-module.not_enrolled", {{"signer", *file.signer}})
            : msg("secure-boot-rejects-module.signed", {{"signer", *file.signer}}));
  }
  const Family family = fix::family_of(machine);
  std::string key =
      family == Family::ubuntu ? "/var/lib/shim-signed/mok/MOK.der" : "/var/lib/dkms/mok.pub";
  if (family == Family::fedora) key = "/etc/pki/akmods/certs/public_key.der";
  if (file.signer.is_absent() && kernel.dkms_version) {
    const std::string source =
        std::string(contains(file.path, "nvidia-current") ? "nvidia-current/" : "nvidia/") +
        kernel.dkms_version->text();
    // Only building signs: installing alone would put the same file back.
    finding.fixed_by(
        {fix::as_root(msg("secure-boot-rejects-module.sign"), {"dkms", "build", "--force", source}),
         fix::as_root(msg("secure-boot-rejects-module.install"),
                      {"dkms", "install", "--force", source})});
  } else if (file.signer.is_absent()) {
    finding.fixed_by(fix::install_driver(machine, msg("secure-boot-rejects-module.reinstall")));
  }
  finding.fixed_by(
      {fix::as_root(msg("secure-boot-rejects-module.enrol"), {"mokutil", "--import", key}),
       fix::as_root(msg("secure-boot-rejects-module.confirm"), {"reboot"})});
}

/// Includes the package that follows the kernel, so that the next update does not break it again.
fix::Arguments header_packages(const Snapshot& machine, const std::string& release) {
  const std::string flavour = release.substr(release.rfind('-') + 1);
  switch (fix::family_of(machine)) {
    case Family::ubuntu: return {"linux-headers-" + release, "linux-headers-" + flavour};
    case Family::debian:
      return {"linux-headers-" + release,
              "linux-headers-" + (contains(release, "-cloud-") ? "cloud-" + flavour : flavour)};
    case Family::arch:
      return {contains(release, "arch") ? "linux-headers" : "linux-" + flavour + "-headers"};
    case Family::suse: return {"kernel-" + flavour + "-devel"};
    default: return {"kernel-devel-" + release, "kernel-devel"};
  }
}

void kernel_module_not_built(const Snapshot& machine, Verdict& verdict) {
  const Device* gpu = driverless_gpu(machine, verdict);
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  if (gpu == nullptr || !verdict.can_judge(kernel.on_disk) || kernel.on_disk.is_known()) return;
  const std::string release = machine.system.kernel.value().value_or("?");
  const bool is_installed = kernel.dkms_version || !kernel.other_kernels.empty() ||
                            std::ranges::any_of(machine.library_files, [](auto& file) {
                              return file.product == "driver" && file.version;
                            });
  Finding& finding =
      verdict
          .error(is_installed ? msg("kernel-module-not-built.message", {{"kernel", release}})
                              : msg("kernel-module-not-built.no_driver", {{"gpu", label_of(*gpu)}}))
          .shown_by({binding_of(*gpu), msg("evidence.no_module", {{"kernel", release}})});
  if (!kernel.other_kernels.empty()) {
    finding.shown_by(msg("kernel-module-not-built.other_kernels",
                         {{"kernels", join(kernel.other_kernels, ", ")}}));
  }
  if (kernel.dkms_log) {
    finding.shown_by(msg("kernel-module-not-built.log", {{"path", *kernel.dkms_log}}));
  }
  if (!kernel.has_headers) {
    finding.shown_by(msg("kernel-module-not-built.no_headers"))
        .fixed_by(fix::install_packages(machine, msg("kernel-module-not-built.install_headers"),
                                        header_packages(machine, release)));
  }
  finding
      .fixed_by(kernel.dkms_version
                    ? fix::as_root(msg("kernel-module-not-built.build"), {"dkms", "autoinstall"})
                    : fix::install_driver(machine, msg("fix.install_driver")))
      .fixed_by(fix::reboot());
}

void driver_not_loaded(const Snapshot& machine, Verdict& verdict) {
  const Device* gpu = driverless_gpu(machine, verdict);
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  if (gpu == nullptr || kernel.on_disk.is_absent() || is_module_refused(machine)) return;
  Finding& finding = verdict.error(msg("driver-not-loaded.message")).shown_by(binding_of(*gpu));
  if (machine.system.container.is_known()) {
    finding.fixed_by(fix::manual(msg("driver-not-loaded.on_host")));
    return;
  }
  if (kernel.on_disk.is_known()) {
    finding.shown_by(
        msg("evidence.module_on_disk",
            {{"path", kernel.on_disk->path}, {"version", text_of(kernel.on_disk->version)}}));
  }
  if (kernel.nvidia_blacklist) {
    finding.fixed_by(
        fix::manual(msg("driver-not-loaded.blacklisted", {{"place", *kernel.nvidia_blacklist}})));
  }
  finding.fixed_by(fix::as_root(msg("driver-not-loaded.load"), {"modprobe", "nvidia"}));
}

void gpu_not_driven(const Snapshot& machine, Verdict& verdict) {
  if (!verdict.can_judge(machine.devices)) return;
  for (const Device* gpu : devices_of(machine, "nvidia")) {
    if (gpu->kernel_driver.is("vfio-pci")) {
      verdict.note(msg("gpu-not-driven.passed_through", {{"gpu", label_of(*gpu)}}))
          .shown_by(binding_of(*gpu))
          .fixed_by(fix::manual(msg("gpu-not-driven.release")));
    } else if (is_left_behind(machine, gpu)) {
      verdict
          .note(msg("gpu-not-driven.dropped",
                    {{"gpu", label_of(*gpu)}, {"driver", machine.nvidia.kernel.loaded->text()}}))
          .shown_by(binding_of(*gpu))
          .fixed_by(fix::manual(msg("gpu-not-driven.leave")));
    } else if (gpu->kernel_driver.is_absent() && machine.nvidia.kernel.loaded.is_known()) {
      verdict
          .report(gpus_bound_to(machine, {"nvidia"}).empty() ? Severity::error : Severity::warning,
                  msg("gpu-not-driven.message",
                      {{"gpu", label_of(*gpu)}, {"driver", machine.nvidia.kernel.loaded->text()}}))
          .shown_by(binding_of(*gpu))
          .fixed_by(fix::as_root(msg("gpu-not-driven.read_log"), {"dmesg", "--level=err,warn"}));
    }
  }
}

void nvidia_uvm_missing(const Snapshot& machine, Verdict& verdict) {
  const NvidiaKernel& kernel = machine.nvidia.kernel;
  if (!verdict.has_value(kernel.loaded) || !verdict.has_value(machine.nvidia.nodes)) return;
  const auto& nodes = *machine.nvidia.nodes;
  const DeviceNode* node =
      first_where(nodes, [](auto& other) { return other.path == "/dev/nvidia-uvm"; });
  const bool is_stale = node != nullptr && node->device_major && kernel.uvm_major &&
                        node->device_major != kernel.uvm_major;
  const bool in_container = machine.system.container.is_known();
  if ((node != nullptr && !is_stale && !kernel.is_uvm_loaded.is(false)) ||
      (kernel.can_load_uvm && !in_container)) {
    return;
  }

  Finding& finding = verdict.error(msg("nvidia-uvm-missing.message"));
  if (kernel.is_uvm_loaded.is(false)) finding.shown_by(msg("nvidia-uvm-missing.not_loaded"));
  if (node == nullptr) finding.shown_by(msg("evidence.no_node", {{"path", "/dev/nvidia-uvm"}}));
  if (is_stale) {
    finding.shown_by(msg("nvidia-uvm-missing.stale",
                         {{"node", std::to_string(node->device_major.value_or(0))},
                          {"kernel", std::to_string(kernel.uvm_major.value_or(0))}}));
  }
  if (in_container) {
    finding.fixed_by(
        fix::as_root(msg("nvidia-uvm-missing.on_host"), {"nvidia-modprobe", "-u", "-c=0"}));
    return;
  }
  finding.shown_by(msg("nvidia-uvm-missing.no_helper"))
      .fixed_by({fix::install_packages(machine, msg("nvidia-uvm-missing.install_helper"),
                                       {"nvidia-modprobe"}),
                 fix::as_root(msg("nvidia-uvm-missing.load"), {"nvidia-modprobe", "-u", "-c=0"})});
}

}  // namespace

Rules kernel_rules() {
  const std::vector<std::string_view> no_driver{"vendor-library-failed", "container-without-gpu",
                                                "container-toolkit-missing"};
  return {
      {"secure-boot-rejects-module", secure_boot_rejects_module, no_driver},
      {"nouveau-owns-gpu", nouveau_owns_gpu, no_driver},
      {"kernel-module-not-built", kernel_module_not_built, no_driver},
      {"driver-not-loaded", driver_not_loaded, no_driver},
      {"gpu-not-driven", gpu_not_driven},
      {"nvidia-uvm-missing", nvidia_uvm_missing},
  };
}

}  // namespace accelup
