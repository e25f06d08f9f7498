// Python packages that overwrite each other's files.
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/misses.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

using Packages = std::vector<const Package*>;

std::string pinned(const Package& package) { return package.name + "==" + package.version.text(); }

/// The largest group of these packages that stands in one folder.
Packages installed_together(const Snapshot& machine, Words names) {
  std::map<std::string, Packages> by_site;
  Packages largest;
  if (!machine.python.is_known()) return largest;
  for (const Package& package : machine.python->packages) {
    if (!is_one_of(package.name, names)) continue;
    Packages& group = by_site[package.site];
    if (first_where(group, [&](auto* other) { return other->name == package.name; }) == nullptr) {
      group.push_back(&package);
    }
    if (group.size() > largest.size()) largest = group;
  }
  return largest;
}

/// Uninstalling one would take the shared files from the other, so all go and some come back.
Finding& replace_all_with(Finding& finding, const Snapshot& machine, const Packages& packages,
                          const Packages& kept) {
  fix::Arguments names;
  for (const Package* package : packages) {
    finding.shown_by(what_is_installed(*package));
    names.push_back(package->name);
  }
  fix::Arguments kept_names;
  fix::Arguments install;
  for (const Package* package : kept) {
    kept_names.push_back(package->name);
    install.push_back(pinned(*package));
    for (const SharedFile& file : machine.python->shared_files) {
      if (!has(file.packages, package->name)) continue;
      finding.shown_by(file.winner ? msg("evidence.file_won_by",
                                         {{"path", file.path}, {"package", *file.winner}})
                                   : msg("evidence.file_shared", {{"path", file.path}}));
    }
  }
  return finding.fixed_by(
      {fix::pip_uninstall(machine, msg("fix.remove_all"), std::move(names)),
       fix::pip_install(machine, msg("fix.install_one", {{"package", join(kept_names, ", ")}}),
                        std::move(install))});
}

void onnxruntime_package_clash(const Snapshot& machine, Verdict& verdict) {
  const Packages packages = installed_together(
      machine, {"onnxruntime", "onnxruntime-gpu", "onnxruntime-training", "onnxruntime-directml",
                "onnxruntime-openvino", "onnxruntime-rocm", "onnxruntime-migraphx",
                "onnxruntime-cann", "onnxruntime-qnn"});
  if (packages.size() < 2) return;
  const Package* kept = *std::ranges::max_element(packages, {}, [](auto* package) {
    return std::pair(package->name == "onnxruntime-gpu", package->name != "onnxruntime");
  });
  const Framework* imported = find_framework(machine, "onnxruntime");
  const std::string winner =
      imported != nullptr ? imported->package.value_or(kept->name) : kept->name;
  // Where the files do not say who won, the one that is named was only the first to be found.
  const bool has_lost = std::ranges::any_of(machine.python->shared_files, [&](auto& file) {
    return winner != kept->name && file.winner == winner;
  });
  const Message::Arguments arguments{{"kept", kept->name}, {"winner", winner}};
  Finding& finding = has_lost ? verdict.report(failure_on_gpu(machine),
                                               msg("onnxruntime-package-clash.lost", arguments))
                              : verdict.warning(msg("onnxruntime-package-clash.message"));
  replace_all_with(finding.about("onnxruntime"), machine, packages, {kept});
}

void multiple_opencv_wheels(const Snapshot& machine, Verdict& verdict) {
  Packages packages = installed_together(
      machine, {"opencv-python", "opencv-python-headless", "opencv-contrib-python",
                "opencv-contrib-python-headless", "opencv-python-rolling", "opencv"});
  const Framework* imported = find_framework(machine, "opencv");
  // conda's one build registers under two of the wheels' names, to keep pip from adding them.
  if (packages.size() >= 2 &&
      !std::ranges::all_of(packages, [](auto* package) { return package->installer == "conda"; })) {
    const EntryPoint* entry = find_entry_point(machine, "opencv");
    const bool lacks_desktop =
        entry != nullptr && std::ranges::any_of(entry->libraries, [](auto& library) {
          return !library.found && is_of_the_desktop(library);
        });
    const Package* kept = *std::ranges::max_element(packages, {}, [&](auto* package) {
      return std::pair(contains(package->name, "contrib"),
                       contains(package->name, "headless") == lacks_desktop);
    });
    Finding& finding = verdict.warning(msg("multiple-opencv-wheels.message")).about("opencv");
    Package headless = *kept;
    if (!contains(kept->name, "headless")) headless.name += "-headless";
    replace_all_with(finding, machine, packages,
                     {lacks_desktop && kept->name.ends_with("-python") ? &headless : kept});
    // The index's wheel of the same name has no CUDA.
    if (imported != nullptr && imported->backend == "cuda") {
      finding.fix = {fix::manual(msg("multiple-opencv-wheels.keep_build"))};
    }
    return;
  }
  if (imported == nullptr || !imported->package || imported->backend == "cuda") return;
  // A wheel in front of another wheel or the distribution's build is how environments work.
  const Framework* built = first_where(imported->hidden, [](auto& copy) {
    return copy.backend == "cuda" || (!copy.package && !copy.path.starts_with("/usr/lib/"));
  });
  if (built == nullptr) return;
  verdict.warning(msg("multiple-opencv-wheels.hides_build", {{"package", *imported->package}}))
      .about("opencv")
      .shown_by({msg("evidence.imports",
                     {{"path", imported->path}, {"version", text_of(imported->version)}}),
                 msg("evidence.hides",
                     {{"path", built->path}, {"version", "  " + text_of(built->version)}})})
      .fixed_by(fix::pip_uninstall(machine, msg("multiple-opencv-wheels.remove_wheel"),
                                   {*imported->package}));
}

/// `nvidia-nccl-cu12` is for 12.
std::optional<uint32_t> cuda_major_in(std::string_view name) {
  const auto number = parse_number(
      name.substr(name.rfind("-cu") == std::string_view::npos ? 0 : name.rfind("-cu") + 3));
  return number ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

/// The wheel for the CUDA major of the first framework that has one among them.
const Package* wheel_in_use(const Snapshot& machine, const Packages& rivals) {
  for (const Framework& framework : frameworks_of(machine)) {
    for (const Package* package : rivals) {
      if (framework.cuda && cuda_major_in(package->name) == framework.cuda->major_number()) {
        return package;
      }
    }
  }
  return nullptr;
}

void mixed_cuda_major_wheels(const Snapshot& machine, Verdict& verdict) {
  if (!machine.python.is_known()) return;
  Packages all;
  Packages kept;
  bool is_harmful = false;
  for (const SharedFile& file : machine.python->shared_files) {
    Packages rivals;
    for (const std::string& name : file.packages) {
      if (const Package* package = find_package(machine, name);
          package != nullptr && cuda_major_in(name)) {
        rivals.push_back(package);
      }
    }
    if (rivals.size() < 2) continue;
    const Package* wanted = wheel_in_use(machine, rivals);
    is_harmful |= wanted != nullptr && file.winner && file.winner != wanted->name;
    add_once(kept, wanted != nullptr ? wanted : rivals.back());
    for (const Package* package : rivals) add_once(all, package);
  }
  if (all.empty()) return;
  std::vector<std::string> names;
  for (const Package* package : all) names.push_back(package->name);
  Finding& finding =
      verdict.report(is_harmful ? failure_on_gpu(machine) : Severity::warning,
                     msg("mixed-cuda-major-wheels.message", {{"packages", join(names, ", ")}}));
  for (const Framework& framework : frameworks_of(machine)) {
    if (framework.backend == "cuda") finding.about(framework.name);
  }
  replace_all_with(finding, machine, all, kept);
}

}  // namespace

Rules package_clash_rules() {
  return {
      {"mixed-cuda-major-wheels",
       mixed_cuda_major_wheels,
       {"nvidia-wheel-version-skew", "cudnn-older-than-build", "symbol-missing"}},
      {"onnxruntime-package-clash",
       onnxruntime_package_clash,
       {"cpu-only-wheel", "symbol-missing"}},
      {"multiple-opencv-wheels", multiple_opencv_wheels, {"library-missing"}},
  };
}

}  // namespace accelup
