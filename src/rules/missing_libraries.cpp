// The findings for libraries that are not found, and their fixes.
#include <span>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "machine/dll_names.hpp"
#include "machine/queries.hpp"
#include "machine/torch_libraries.hpp"
#include "rules/cuda_needs.hpp"
#include "rules/dll_advice.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/misses.hpp"
#include "rules/rule.hpp"
#include "rules/wheel_pins.hpp"

namespace accelup {
namespace {

Severity severity_of(const Snapshot& machine, const EntryPoint& entry,
                     const std::vector<Miss>& misses) {
  if (entry.name == "onnxruntime-tensorrt") return Severity::note;
  if (entry.kind == EntryKind::extension) return Severity::warning;
  if (std::ranges::any_of(misses, [](auto& miss) { return miss.library->phase == Phase::start; })) {
    return Severity::error;
  }
  // These two have one wheel for CPU and GPU alike, so only NVIDIA's wheels show a wish for CUDA.
  const bool has_nvidia_wheels = std::ranges::any_of(
      machine.library_files, [](auto& file) { return is_in_site_packages(file.path); });
  if (is_one_of(entry.name, {"tensorflow", "ctranslate2"}) &&
      failure_on_gpu(machine) != Severity::error && !has_nvidia_wheels) {
    return Severity::note;
  }
  // TensorFlow quietly takes the CPU. ONNX Runtime works if the program calls preload_dlls().
  const bool is_preloadable = entry.name == "onnxruntime" &&
                              misses.front().cause == MissCause::off_path &&
                              misses.front().other->package;
  return entry.name == "tensorflow" || is_preloadable ? Severity::warning : failure_on_gpu(machine);
}

Message::Arguments arguments_for(const EntryPoint& entry, const std::vector<Miss>& misses) {
  const Miss* telling = first_where(misses, [](auto& miss) { return miss.other != nullptr; });
  const Miss& first = telling != nullptr ? *telling : misses.front();
  return {{"subject", entry.kind == EntryKind::driver ? "CUDA" : title_of(entry.name)},
          {"name", first.library->name},
          {"other", first.other != nullptr ? path::name(first.other->path) : ""}};
}

Finding& report(const Snapshot& machine, const EntryPoint& entry, const std::vector<Miss>& misses,
                Message message, Verdict& verdict) {
  Finding& finding =
      verdict.report(severity_of(machine, entry, misses), std::move(message)).about(entry.name);
  constexpr size_t shown = 8;
  for (const Miss& miss : std::span(misses).first(std::min(misses.size(), shown))) {
    finding.shown_by(how_it_loads(*miss.library));
    if (miss.other != nullptr) {
      finding.shown_by(msg("evidence.installed", {{"path", miss.other->path},
                                                  {"version", text_of(miss.other->version)}}));
    } else if (miss.stored != nullptr) {
      finding.shown_by(msg("library-not-on-search-path.stored", {{"path", miss.stored->path}}));
    }
  }
  for (const SearchFolder& folder : machine.library_path) {
    if (!folder.exists) finding.shown_by(msg("evidence.no_such_folder", {{"entry", folder.entry}}));
  }
  return finding;
}

fix::Steps install_wheels(const Snapshot& machine, const EntryPoint& entry,
                          const std::vector<Miss>& misses) {
  const auto cuda = cuda_needed_by(machine, entry);
  if (!cuda || entry.kind == EntryKind::program || !machine.python.is_known()) return {};
  fix::Arguments wheels;
  bool is_damaged = false;
  for (const Miss& miss : misses) {
    const LibraryName name = parse_library_name(miss.library->name);
    const auto wheel = fix::wheel_for(name.stem, cuda->major_number());
    if (!wheel || !name.version) continue;
    const bool is_cudnn = name.stem.starts_with("libcudnn");
    const auto suits = [&](const Version& version) {
      return !is_cudnn || version.major_number() == name.version->major_number();
    };
    const Package* installed = find_package(machine, *wheel);
    const auto pin = pin_of(machine, *wheel);
    if (installed != nullptr && suits(installed->version)) {
      is_damaged = true;
      add_once(wheels, *wheel + "==" + installed->version.text());
    } else if (pin && suits(lower_bound_of(*pin).value_or(*name.version))) {
      add_once(wheels, *wheel + *pin);
    } else {
      add_once(wheels, *wheel + (is_cudnn ? "==" + name.version->first(1).text() + ".*" : ""));
    }
  }
  if (wheels.empty()) return {};
  // pip thinks that a wheel is there even if its files are gone.
  if (is_damaged) append(wheels, {"--force-reinstall", "--no-deps"});
  fix::Steps steps{fix::pip_install(machine, msg("fix.install_wheels"), std::move(wheels))};
  if (machine.system.os == Os::windows || !is_one_of(entry.name, {"torch", "tensorflow", "jax"})) {
    steps.push_back(fix::command(msg("fix.run_again"),
                                 {"accelup", "doctor", "--python", machine.python->interpreter}));
  }
  return steps;
}

void report_unentered(const Snapshot& machine, const EntryPoint& entry, Verdict& verdict) {
  const auto misses = misses_of(machine, entry, MissCause::in_environment);
  if (misses.empty()) return;
  const bool is_library = is_dll_name(entry.name) || contains(entry.name + ".", ".so.");
  report(machine, entry, misses,
         msg("library-not-on-search-path.message", arguments_for(entry, misses)), verdict)
      .fixed_by(enter_environment_of(*misses.front().stored, is_library ? "" : entry.path));
}

void offer_environment(const std::vector<Miss>& misses, Finding& finding) {
  if (const Miss* miss = first_where(misses, [](auto& one) { return one.stored != nullptr; })) {
    finding.fixed_by(
        fix::manual(msg("fix.instead").because(enter_environment_of(*miss->stored, "").text)));
  }
}

void library_not_on_search_path(const Snapshot& machine, Verdict& verdict) {
  for (const EntryPoint& entry : machine.entry_points) {
    report_unentered(machine, entry, verdict);
    const auto misses = misses_of(machine, entry, MissCause::off_path);
    // Packages other than the known frameworks often find NVIDIA's wheels by themselves.
    if (misses.empty() || entry.kind == EntryKind::extension) continue;
    Finding& finding =
        report(machine, entry, misses,
               msg("library-not-on-search-path.message", arguments_for(entry, misses)), verdict);
    std::vector<std::string> folders;
    for (const Miss& miss : misses) {
      const std::string folder = path::parent(miss.other->path);
      if (!is_dll_name(miss.library->name) && path::name(miss.other->path) != miss.library->name) {
        finding.fixed_by(fix::command(
            msg("library-not-on-search-path.link"),
            {"ln", "-s", path::name(miss.other->path), path::join(folder, miss.library->name)}));
      }
      if (has(machine.configured_folders, folder)) {
        finding.fixed_by(fix::as_root(
            msg("library-not-on-search-path.stale_cache", {{"folder", folder}}), {"ldconfig"}));
      } else {
        add_once(folders, folder);
      }
    }
    if (is_dll_name(misses.front().library->name)) {
      finding.fixed_by(fix::reach_dlls(machine, entry, *misses.front().library, folders));
    } else if (!folders.empty()) {
      finding.fixed_by(fix::prepend_to(msg("library-not-on-search-path.add"), "LD_LIBRARY_PATH",
                                       join(folders, ":")));
    }
    const Framework* framework = find_framework(machine, entry.name);
    if (entry.name == "onnxruntime" && framework != nullptr &&
        framework->version >= Version{1, 21} && misses.front().other->package) {
      finding.fixed_by(
          fix::manual(msg("fix.instead").because(msg("library-not-on-search-path.preload"))));
    }
  }
}

/// For a framework whose binaries could not be followed, the wheels' versions still tell.
void report_other_cudnn_wheel(const Snapshot& machine, const Framework& framework,
                              Verdict& verdict) {
  // No framework finds NVIDIA's wheels by itself there, so a wheel's version proves nothing.
  if (machine.system.os == Os::windows) return;
  const Package* wheel = find_package(machine, cudnn_wheel_of(framework));
  const EntryPoint* entry = find_entry_point(machine, framework.name);
  if (wheel == nullptr || !framework.cudnn || entry == nullptr ||
      wheel->version.first(1) == framework.cudnn->first(1) ||
      std::ranges::any_of(entry->libraries, [&](const Library& library) {
        return library.found && path::is_inside(library.found->file.path, framework.path);
      })) {
    return;
  }
  const std::string needed = framework.cudnn->first(1).text();
  verdict
      .report(failure_on_gpu(machine),
              msg("cudnn-major-mismatch.message", {{"subject", title_of(framework.name)},
                                                   {"needed", needed},
                                                   {"present", wheel->version.first(1).text()}}))
      .about(framework.name)
      .shown_by(what_is_installed(*wheel))
      .fixed_by(fix::pip_install(
          machine, msg("fix.restore_pin", {{"framework", title_of(framework.name)}}),
          {wheel->name + pin_of(machine, wheel->name).value_or("==" + needed + ".*")}));
}

void cudnn_major_mismatch(const Snapshot& machine, Verdict& verdict) {
  for (const Framework& framework : frameworks_of(machine)) {
    if (framework.name != "ctranslate2") report_other_cudnn_wheel(machine, framework, verdict);
  }
  for (const EntryPoint& entry : machine.entry_points) {
    const auto misses = misses_of(machine, entry, MissCause::other_cudnn);
    if (misses.empty()) continue;
    const auto major_of = [](const std::string& name) {
      return parse_library_name(name).version.value_or(Version()).first(1);
    };
    const Version needed = major_of(misses.front().library->name);
    const Version present = major_of(misses.front().other->path);
    const Message::Arguments arguments{
        {"subject", title_of(entry.name)}, {"needed", needed.text()}, {"present", present.text()}};
    Finding& finding =
        report(machine, entry, misses, msg("cudnn-major-mismatch.message", arguments), verdict);
    const Framework* rival = first_where(frameworks_of(machine), [&](auto& other) {
      return other.cudnn && other.cudnn->first(1) == present;
    });
    if (rival != nullptr) {
      finding.shown_by(msg("cudnn-major-mismatch.rival",
                           {{"framework", title_of(rival->name)}, {"present", present.text()}}));
    }
    if (entry.name == "ctranslate2") {
      // 4.5.0 is where it moved from cuDNN 8 to 9.
      finding.fixed_by(
          fix::pip_install(machine, msg("cudnn-major-mismatch.other_release", arguments),
                           {present == Version{8} ? "ctranslate2==4.4.0" : "ctranslate2>=4.5"}));
    } else if (rival == nullptr) {
      finding.fixed_by(install_wheels(machine, entry, misses));
    }
    if (finding.fix.empty()) {
      finding.fixed_by(fix::manual(machine.system.os == Os::windows
                                       ? msg("dlls.side_by_side", arguments)
                                       : msg("cudnn-major-mismatch.side_by_side", arguments)));
    }
    offer_environment(misses, finding);
  }
}

void binary_needs_other_cuda_major(const Snapshot& machine, Verdict& verdict) {
  for (const EntryPoint& entry : machine.entry_points) {
    const auto misses = misses_of(machine, entry, MissCause::other_cuda);
    if (misses.empty()) continue;
    auto arguments = arguments_for(entry, misses);
    arguments["cuda"] = text_of(cuda_needed_by(machine, entry));
    Finding& finding = report(machine, entry, misses,
                              msg("binary-needs-other-cuda-major.message", arguments), verdict);
    if (entry.kind != EntryKind::extension) {
      finding.fixed_by(install_wheels(machine, entry, misses));
    }
    finding.fixed_by(fix::manual(
        finding.fix.empty()
            ? msg("binary-needs-other-cuda-major.other_build", arguments)
            : msg("fix.instead").because(msg("binary-needs-other-cuda-major.rebuilt", arguments))));
    offer_environment(misses, finding);
  }
}

fix::Steps supply(const Snapshot& machine, const EntryPoint& entry,
                  const std::vector<Miss>& misses) {
  if (entry.kind == EntryKind::driver) {
    return {machine.system.container.is_known()
                ? fix::manual(msg("library-missing.capabilities"))
                : fix::install_driver(machine, msg("library-missing.driver"))};
  }
  const std::string& name = misses.front().library->name;
  const Framework* framework = find_framework(machine, entry.name);
  if (const Package* package =
          framework != nullptr ? find_package(machine, framework->package.value_or("")) : nullptr;
      package != nullptr && contains_any(name, {".cpython-", ".abi3.", ".pyd"})) {
    return {fix::pip_install(
        machine, msg("library-missing.reinstall", {{"package", package->name}}),
        {"--force-reinstall", "--no-deps", package->name + "==" + package->version.text()})};
  }
  if (entry.name == "opencv" && framework != nullptr && framework->package &&
      !framework->package->ends_with("headless") && is_of_the_desktop(*misses.front().library)) {
    return {fix::pip_uninstall(machine, msg("fix.remove_build"), {*framework->package}),
            fix::pip_install(machine, msg("library-missing.headless"),
                             {*framework->package + "-headless"})};
  }
  if (entry.name == "torch" && is_dll_name(name) && misses.front().library->phase == Phase::start) {
    if (auto steps = fix::reinstall_framework(machine, entry.name); !steps.empty()) return steps;
  }
  if (is_torch_library(name) && entry.kind == EntryKind::extension) {
    return {fix::manual(msg("library-missing.cuda_torch", {{"package", entry.name}}))};
  }
  auto steps = install_wheels(machine, entry, misses);
  if (!steps.empty()) return steps;
  if (is_dll_name(name)) return {fix::supply_dll(entry, *misses.front().library)};
  return {fix::manual(msg("library-missing.install", {{"name", name}}))};
}

void library_missing(const Snapshot& machine, Verdict& verdict) {
  // A tree with no C library is a partial one, where a missing system library proves nothing.
  if (machine.system.os != Os::windows) verdict.can_judge(machine.system.glibc);
  for (const EntryPoint& entry : machine.entry_points) {
    const auto misses = misses_of(machine, entry, MissCause::absent);
    if (misses.empty()) continue;
    Finding& finding =
        report(machine, entry, misses, msg("library-missing.message", arguments_for(entry, misses)),
               verdict);
    offer_environment(misses, finding.fixed_by(supply(machine, entry, misses)));
  }
}

}  // namespace

Rules missing_library_rules() {
  return {
      // Which folders belong on the path is clear only once the right libraries are there.
      {"binary-needs-other-cuda-major",
       binary_needs_other_cuda_major,
       {"library-not-on-search-path"}},
      {"cudnn-major-mismatch", cudnn_major_mismatch},
      {"library-not-on-search-path", library_not_on_search_path},
      {"library-missing", library_missing},
  };
}

}  // namespace accelup
