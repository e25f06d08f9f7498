#pragma once

#include <concepts>
#include <nlohmann/json.hpp>

#include "machine/amd.hpp"
#include "machine/ascend.hpp"
#include "machine/intel.hpp"
#include "machine/snapshot.hpp"

// The stored fields of each record, listed once for both reading and writing.
namespace accelup {

#define ACCELUP_VISIT_FIELD(field) visit(#field, record.field);
#define ACCELUP_FIELDS(Type, ...)                                               \
  template <class Record, class Visit>                                          \
    requires std::same_as<std::remove_const_t<Record>, Type>                    \
  void for_each_field(Record& record, Visit visit) {                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(ACCELUP_VISIT_FIELD, __VA_ARGS__)) \
  }

ACCELUP_FIELDS(Message, key, arguments, causes)

ACCELUP_FIELDS(LibraryFile, path, real_path, size, product, version, package, is_stub, linker)
ACCELUP_FIELDS(Candidate, file, via, folder, position)
ACCELUP_FIELDS(Library, name, needed_by, phase, is_opened, found, hidden, passed_over, damage)
ACCELUP_FIELDS(MissingVersion, version, needed_by, provider)
ACCELUP_FIELDS(MissingSymbol, symbol, version, needed_by, provider)
ACCELUP_FIELDS(GpuTarget, name, count, empty, isa)
ACCELUP_FIELDS(GpuCode, path, targets, toolkit, is_complete, damage)
ACCELUP_FIELDS(EntryPoint, name, kind, path, libraries, missing_versions, missing_symbols, gpu_code,
               glibc_needed, glibc_needed_by, remarks, msvc_needed, msvc_needed_by)

ACCELUP_FIELDS(Requirement, name, specifiers, extra, extras)
ACCELUP_FIELDS(Package, name, version, site, installer, requirements)
ACCELUP_FIELDS(SharedFile, path, packages, winner)
ACCELUP_FIELDS(Framework, name, package, version, path, backend, cuda, cudnn, rocm, hidden)
ACCELUP_FIELDS(PythonEnvironment, interpreter, version, kind, prefix, is_externally_managed,
               search_path, packages, shared_files, frameworks)

ACCELUP_FIELDS(KernelModuleFile, path, version, signer, is_signer_enrolled)
ACCELUP_FIELDS(DriverPackage, name, version, is_configured, libraries)
ACCELUP_FIELDS(NvidiaKernel, loaded, on_disk, is_uvm_loaded, uvm_major, can_load_uvm, packages,
               runfile_uninstaller, other_kernels, has_headers, dkms_version, dkms_log,
               nvidia_blacklist, nouveau_blacklist)
ACCELUP_FIELDS(DeviceNode, path, access, mode, group, is_user_listed, device_major)
ACCELUP_FIELDS(Fabric, switches, manager, is_running)
ACCELUP_FIELDS(Mps, folder, state)
ACCELUP_FIELDS(Nvcc, path, version, newest_gcc, newest_clang, has_noexcept_maths,
               has_noexcept_rsqrt, host_compiler, oldest_msvc, newest_msvc)
ACCELUP_FIELDS(CudaToolkit, root, version, source, nvcc, copied_in)
ACCELUP_FIELDS(CudaHome, path, real_path, chosen_by)
ACCELUP_FIELDS(TensorRtEngine, path, version)
ACCELUP_FIELDS(NvidiaFacts, driver, driver_cuda, is_driver_given, nvml_error, nvml_failure, kernel,
               nodes, fabric, mps, container_hook, lacks_char_links, toolkits, gcc_without_cxx,
               nvcc_on_path, cuda_home, engine)

ACCELUP_FIELDS(KfdGpu, node, bus_id, target, render_node, uuid, compute_units, is_integrated)
ACCELUP_FIELDS(Rocm, root, version, libraries, blas_targets)
ACCELUP_FIELDS(AmdFacts, gpus, nodes, is_module_loaded, module_blocker, dkms_version, installations,
               zluda)

ACCELUP_FIELDS(AscendDriver, root, version, line, compatible_lines, firmware_range, library_folders,
               has_hal)
ACCELUP_FIELDS(CannOperators, version, chips)
ACCELUP_FIELDS(Cann, home, aliases, edition, version, line, compatible_lines, script, libraries,
               operators)
ACCELUP_FIELDS(AscendKit, home, version, script)
ACCELUP_FIELDS(ChipAlarm, chip, level)
ACCELUP_FIELDS(AscendFacts, driver, firmware, nodes, is_module_loaded, has_user, other_kernels,
               lacking_build_tools, dcmi_error, dcmi_failure, alarms, reached, damaged,
               installations, nnal, mindx_sdks, python_modules, mindspore_cann)

ACCELUP_FIELDS(IntelLibrary, path, version, is_reachable, lacks, damage)
ACCELUP_FIELDS(IntelNode, bus_id, node)
ACCELUP_FIELDS(OpenVino, version, source, library, folder, plugins, script)
ACCELUP_FIELDS(IntelFacts, is_module_loaded, has_module, module_blocker, firmware_wanted, firmware,
               nodes, has_accel_class, loader, npu_driver, old_npu_driver, npu_compiler, gpu_driver,
               opencl_driver, installations, shadowing_file)

ACCELUP_FIELDS(MsvcToolset, path, version, is_default)
ACCELUP_FIELDS(VisualStudio, name, path, version, toolsets, customisations, cuda_integrations)
ACCELUP_FIELDS(WindowsFacts, folder, visual_studios, watchdog_seconds, user_variables,
               machine_variables, msvc_runtime)
ACCELUP_FIELDS(WslFacts, generation, has_gpu_device, has_npu_device, library_folder, lent_libraries,
               driver_folders, wrong_runtimes)

ACCELUP_FIELDS(System, os, architecture, kernel, distro, distro_version, distro_like, glibc,
               container, is_secure_boot_on, shared_memory_bytes, docker, is_image, host_name, user,
               home, aliases)
ACCELUP_FIELDS(Device, vendor, name, arch, bus_id, pci_id, uuid, memory_bytes, kernel_driver,
               is_granted, is_given, is_npu, is_integrated, driver_version, driver_model,
               problem_code)
ACCELUP_FIELDS(Origin, variable, value, file, line, module_name)
ACCELUP_FIELDS(SearchFolder, entry, exists, real_path)
ACCELUP_FIELDS(Component, name, version, path, source)
ACCELUP_FIELDS(Compiler, family, path, version)
ACCELUP_FIELDS(Build, folder, opencv, toolkit, wants_cuda, architectures)
ACCELUP_FIELDS(DamagedPackage, environment, package, files, is_active)
ACCELUP_FIELDS(StoredLibrary, environment, name, path)
ACCELUP_FIELDS(Snapshot, system, devices, variables, origins, modules, library_path,
               configured_folders, library_files, components, compilers, build, nvidia, python,
               entry_points, damaged_packages, unreadable, windows, wsl, amd, ascend, intel,
               stored_libraries)

#undef ACCELUP_FIELDS
#undef ACCELUP_VISIT_FIELD

}  // namespace accelup
