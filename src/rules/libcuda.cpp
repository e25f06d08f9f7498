// The wrong copy of the driver's own libraries.
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/cuda_needs.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

const LibraryFile& file_of(const Library* library) { return library->found.value().file; }

Finding& blame(Finding& finding, const Snapshot& machine, const Library& library) {
  finding.shown_by(how_it_loads(library));
  const LibraryFile& file = file_of(&library);
  if (file.real_path != file.path)
    finding.shown_by(msg("evidence.links_to", {{"path", file.path}, {"target", file.real_path}}));
  return finding.fixed_by(fix::stop_loading(machine, library));
}

Message running_module(const Snapshot& machine) {
  return msg("evidence.module_loaded", {{"version", machine.nvidia.driver->text()}});
}

void stub_libcuda_loaded(const Snapshot& machine, Verdict& verdict) {
  for (const char* name : {"libcuda.so.1", "libcuda.so", "libnvidia-ml.so.1"}) {
    for (const Library* library : driver_libraries(machine, name)) {
      if (!file_of(library).is_stub) continue;
      // The CUDA runtime asks for libcuda.so.1. Only some programs ask for the other two.
      const Severity severity =
          library->name == "libcuda.so.1" ? failure_on_gpu(machine) : Severity::warning;
      blame(verdict.report(severity, msg("stub-libcuda-loaded.message", {{"name", name}})), machine,
            *library);
    }
    if (!verdict.findings().empty()) return;
  }
}

std::vector<const Library*> compat_libraries(const Snapshot& machine, Verdict& verdict) {
  auto libraries = driver_libraries(machine, "libcuda.so.1");
  std::erase_if(libraries, [&](auto* library) {
    return !is_compat(machine, file_of(library)) || !file_of(library).version;
  });
  if (!libraries.empty() && !verdict.has_value(machine.nvidia.driver)) libraries.clear();
  return libraries;
}

Message::Arguments versions_of(const Snapshot& machine, const Library* library) {
  return {{"library", text_of(file_of(library).version)},
          {"driver", machine.nvidia.driver->text()}};
}

void cuda_compat_shadows_driver(const Snapshot& machine, Verdict& verdict) {
  for (const Library* library : compat_libraries(machine, verdict)) {
    if (file_of(library).version >= *machine.nvidia.driver) continue;
    blame(verdict.error(msg("cuda-compat-shadows-driver.message", versions_of(machine, library))),
          machine, *library)
        .shown_by(running_module(machine));
  }
}

void forward_compat_unsupported_gpu(const Snapshot& machine, Verdict& verdict) {
  for (const Library* library : compat_libraries(machine, verdict)) {
    if (file_of(library).version <= *machine.nvidia.driver || !verdict.can_judge(machine.devices))
      continue;
    for (const Device* gpu : cuda_devices(machine)) {
      const std::string name = to_lower(gpu->name.value_or(""));
      if (!contains_any(name, {"geforce", "gtx", "titan", "rtx", "quadro"}) ||
          contains(name, "server"))
        continue;
      // A few professional cards are supported, and NVIDIA publishes no list of them.
      const bool is_professional = contains_any(name, {"quadro", "rtx a", "rtx pro", " ada"});
      auto arguments = versions_of(machine, library);
      arguments["gpu"] = label_of(*gpu);
      Finding& finding = verdict.report(is_professional ? Severity::warning : Severity::error,
                                        msg("forward-compat-unsupported-gpu.message", arguments));
      blame(finding, machine, *library)
          .shown_by(running_module(machine))
          .fixed_by(fix::install_driver(machine,
                                        msg("forward-compat-unsupported-gpu.upgrade", arguments)));
      break;
    }
  }
}

fix::Steps mend_mismatch(const Snapshot& machine, const Library& library, Finding& finding) {
  const auto& on_disk = machine.nvidia.kernel.on_disk;
  if (on_disk.is_known())
    finding.shown_by(msg("evidence.module_on_disk",
                         {{"path", on_disk->path}, {"version", text_of(on_disk->version)}}));
  const auto is_right = [&](const Candidate& copy) {
    return copy.file.version == *machine.nvidia.driver;
  };
  if (on_disk.is_known() && on_disk->version == file_of(&library).version)
    return {fix::as_root(msg("driver-library-mismatch.reboot"), {"reboot"})};
  if (std::ranges::any_of(library.hidden, is_right)) return fix::stop_loading(machine, library);
  if (machine.system.container.is_known())
    return {fix::manual(msg("driver-library-mismatch.container"))};
  if (on_disk.is_unknown() || (on_disk.is_known() && !on_disk->version))
    return {fix::as_root(msg("driver-library-mismatch.try_reboot"), {"reboot"})};

  finding.shown_by(msg("driver-library-mismatch.no_reboot"));
  fix::Steps steps;
  const fix::Family family = fix::family_of(machine);
  if (family == fix::Family::ubuntu || family == fix::Family::debian) {
    steps.push_back(
        fix::as_root(msg("driver-library-mismatch.finish"), {"dpkg", "--configure", "-a"}));
  }
  append(steps,
         {fix::install_driver(machine, msg("driver-library-mismatch.reinstall")), fix::reboot()});
  return steps;
}

void driver_library_mismatch(const Snapshot& machine, Verdict& verdict) {
  const NvidiaFacts& nvidia = machine.nvidia;
  if (machine.system.os != Os::gnu_linux || !verdict.has_value(nvidia.kernel.loaded) ||
      !nvidia.driver.is_known())
    return;
  for (const char* name : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
    for (const Library* library : driver_libraries(machine, name)) {
      const LibraryFile& file = file_of(library);
      if (!file.version || file.version == *nvidia.driver || is_compat(machine, file)) continue;
      auto arguments = versions_of(machine, library);
      arguments["name"] = name;
      Finding& finding = verdict.error(msg("driver-library-mismatch.message", arguments))
                             .shown_by(running_module(machine))
                             .shown_by(how_it_loads(*library));
      finding.fixed_by(mend_mismatch(machine, *library, finding));
      return;
    }
  }
}

void linux_driver_inside_wsl(const Snapshot& machine, Verdict& verdict) {
  if (machine.system.os != Os::wsl) return;
  for (const char* name : {"libcuda.so.1", "libcuda.so"}) {
    for (const Library* library : driver_libraries(machine, name)) {
      // WSL's own library has no driver version in its name.
      const LibraryFile& file = file_of(library);
      if (!file.version || path::is_inside(file.real_path, "/usr/lib/wsl") ||
          is_compat(machine, file))
        continue;
      verdict.error(msg("linux-driver-inside-wsl.message"))
          .shown_by(how_it_loads(*library))
          .fixed_by(
              fix::command(msg("linux-driver-inside-wsl.remove"), {"dpkg", "-S", file.real_path}));
      return;
    }
  }
}

void wsl_libcuda_not_on_path(const Snapshot& machine, Verdict& verdict) {
  const auto versioned = driver_libraries(machine, "libcuda.so.1");
  if (machine.system.os != Os::wsl || versioned.empty() ||
      !driver_libraries(machine, "libcuda.so").empty())
    return;
  if (!path::is_inside(file_of(versioned.front()).path, "/usr/lib/wsl")) return;
  // Every WSL is like this, and few programs mind.
  verdict.note(msg("wsl-libcuda-not-on-path.message"))
      .shown_by(how_it_loads(*versioned.front()))
      .fixed_by(fix::prepend_to(msg("wsl-libcuda-not-on-path.add"), "LD_LIBRARY_PATH",
                                "/usr/lib/wsl/lib"));
}

}  // namespace

Rules libcuda_rules() {
  return {
      {"driver-library-mismatch",
       driver_library_mismatch,
       {"vendor-library-failed", "fabric-manager-version-mismatch"}},
      {"stub-libcuda-loaded", stub_libcuda_loaded, {"vendor-library-failed"}},
      {"cuda-compat-shadows-driver", cuda_compat_shadows_driver},
      {"forward-compat-unsupported-gpu", forward_compat_unsupported_gpu},
      {"linux-driver-inside-wsl", linux_driver_inside_wsl, {"vendor-library-failed"}},
      {"wsl-libcuda-not-on-path", wsl_libcuda_not_on_path},
  };
}

}  // namespace accelup
