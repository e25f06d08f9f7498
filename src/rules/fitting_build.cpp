// Choosing the published build of a framework that a fix should install.
#include <tuple>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "catalog/frameworks.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"

namespace accelup::fix {
namespace {

using catalog::FrameworkBuild;

bool suits_gpu(const FrameworkBuild& build, const Device& gpu) {
  const auto capability = capability_of(gpu);
  if (!capability) return true;
  if (!build.targets.empty()) {
    return runs(fit_of(code_with_targets(build.targets), *capability, std::nullopt).fit);
  }
  const catalog::Architecture* architecture = catalog::architecture_of(*capability);
  return architecture == nullptr || toolkit_compiles_for(build.cuda, *architecture);
}

std::optional<FrameworkBuild> choose(const Snapshot& machine, const Framework& framework) {
  const auto driver = driver_cuda(machine);
  const auto python = machine.python.is_known() ? machine.python->version : std::nullopt;
  auto builds = catalog::cuda_builds(framework.name, machine.system.architecture);
  std::erase_if(builds, [&](const FrameworkBuild& build) {
    if (driver && !runs_on_driver(build.cuda, *driver)) return true;
    if (python && (python->first(2) < build.python_min ||
                   (build.python_max && python->first(2) > *build.python_max))) {
      return true;
    }
    if (!build.version.tail().empty() && framework.name != "paddle") return true;  // A preview.
    if (framework.name == "torch" ? build.targets.empty() : !build.is_on_default_index) return true;
    return !std::ranges::all_of(visible_cuda_devices(machine),
                                [&](auto* gpu) { return suits_gpu(build, *gpu); });
  });
  // The release that is installed disturbs least. Then the newest, for a CUDA that needs no
  // leniency.
  const auto rank = [&](const FrameworkBuild& build) {
    return std::tuple(framework.version && build.version.first(2) == framework.version->first(2),
                      build.version, !driver || build.cuda <= *driver,
                      driver && build.cuda <= *driver ? build.cuda : Version());
  };
  if (builds.empty()) return std::nullopt;
  return *std::ranges::max_element(builds, {}, rank);
}

}  // namespace

Steps install_fitting_build(const Snapshot& machine, const Framework& framework) {
  const auto build = choose(machine, framework);
  if (!build) return {};
  const Message text = msg("fix.install_build", {{"framework", title_of(framework.name)},
                                                 {"version", build->version.text()},
                                                 {"cuda", build->cuda.text()}});
  const std::string& version = build->version.text();
  Arguments remove{framework.package.value_or(framework.name)};
  Arguments install;
  if (framework.name == "torch") {
    install = {"torch==" + version};
    for (const char* companion : {"torchvision", "torchaudio"}) {
      if (find_framework(machine, companion) == nullptr) continue;
      remove.emplace_back(companion);
      install.emplace_back(companion);
    }
    append(install, {"--index-url", "https://download.pytorch.org/whl/cu" +
                                        replace_all(build->cuda.text(), ".", "")});
  } else if (framework.name == "jax") {
    if (framework.cuda) {
      append(remove, {"jax-cuda" + framework.cuda->first(1).text() + "-plugin",
                      "jax-cuda" + framework.cuda->first(1).text() + "-pjrt"});
    }
    install = {"jax[cuda" + build->cuda.first(1).text() + "]==" + version};
  } else if (framework.name == "tensorflow") {
    install = {"tensorflow[and-cuda]==" + version};
  } else if (framework.name == "onnxruntime") {
    install = {"onnxruntime-gpu==" + build->version.first(2).text() + ".*"};
  } else {
    install = {"paddlepaddle-gpu==" + version};
    if (!build->index.empty()) append(install, {"--index-url", build->index});
  }
  return {pip_uninstall(machine, msg("fix.remove_build"), std::move(remove)),
          pip_install(machine, text, std::move(install))};
}

}  // namespace accelup::fix
