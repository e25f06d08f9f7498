// The calls of pip that install a plan's Python packages.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/ascend_files.hpp"
#include "rules/wheel_requirements.hpp"
#include "solver/answer.hpp"

namespace accelup::solver {
namespace {

using catalog::Libraries;

PipStep torch_step(const Problem& problem, const PackageBuild& build,
                   const std::optional<std::string>& mirror) {
  const fit::Target& target = problem.target;
  const bool is_default = build.is_on_default_index && target.os != Os::windows && !target.is_arm;
  PipStep step{.requirements = {fit::requirement_for(build)}};
  if (mirror) {
    step.index = mirror->substr(0, mirror->find_last_not_of('/') + 1) + "/" + build.variant;
  } else if (!is_default || build.is_newer_than_catalog) {
    step.index = build.index;
  }
  // The tag makes pip replace another variant of the same release. Some Arm wheels have none.
  if (step.index && !target.is_arm && build.version.size() >= 3) {
    step.requirements.front() += "+" + build.variant;
  }
  for (const char* companion : {"torchvision", "torchaudio"}) {
    // vllm-ascend needs them, and would get the CUDA builds.
    const bool is_needed = problem.asks_for("vllm-ascend") && version_in(build, companion);
    if (!problem.asks_for(companion) && !is_needed) continue;
    const bool is_known = !build.is_newer_than_catalog;
    step.requirements.push_back(
        companion + (is_known ? fit::pin_of(version_in(build, companion).value()) : ""));
  }
  // `==2.6.0` is met by the `2.6.0+cpu` that is there, and pip would keep it.
  const std::string_view installed =
      problem.installed_torch ? problem.installed_torch->local() : "";
  if (installed.empty() || installed == build.variant || (step.index && target.is_arm)) return step;
  for (std::string& requirement : step.requirements) {
    if (!contains(requirement, "==") || contains_any(requirement, {"+", "*"})) continue;
    requirement =
        step.index ? requirement + "+" + build.variant : replace_all(requirement, "==", "===");
  }
  return step;
}

/// pip would take the newest cuDNN wheel, which may have dropped the GPU or want a newer driver.
std::optional<std::string> cudnn_ceiling(const Problem& problem, const Picks& picks) {
  const PackageBuild* open = nullptr;
  for (const Pick& pick : picks) {
    const Libraries libraries = pick.build->libraries;
    if (libraries == Libraries::pinned) return std::nullopt;
    if (libraries == Libraries::at_least || libraries == Libraries::same_major) open = pick.build;
  }
  if (open == nullptr) return std::nullopt;
  const uint32_t cuda = open->cuda.value().major_number();
  const auto& all = catalog::builds_of(Product::cudnn);
  const Version floor = open->cudnn ? open->cudnn->value : all.back().version.first(1);
  const PackageBuild* first_unfit = nullptr;
  for (auto cudnn = all.rbegin(); cudnn != all.rend() && cudnn->version >= floor; ++cudnn) {
    if (cudnn->cuda.value().major_number() != cuda ||
        cudnn->version.major_number() != floor.major_number()) {
      continue;
    }
    const fit::Assessment assessment = assess_everywhere(*cudnn, problem);
    if (assessment.obstacle || assessment.doubt) {
      first_unfit = &*cudnn;
      continue;
    }
    if (first_unfit == nullptr) break;
    return "nvidia-cudnn-cu" + std::to_string(cuda) + ">=" + floor.first(2).text() + ",<" +
           first_unfit->version.first(2).text();
  }
  return std::nullopt;
}

/// These were built against NumPy 1 and fail under 2, which pip would give them.
bool needs_numpy_1(const Pick& pick) {
  const PackageBuild& build = *pick.build;
  return (build.product == Product::torch && build.version < Version{2, 3}) ||
         (build.product == Product::tensorflow && build.version < Version{2, 15}) ||
         (build.product == Product::onnxruntime && build.version < Version{1, 19}) ||
         (build.product == Product::cann && build.version < Version{8, 1});
}

std::string requirement_in(const PackageBuild& build, const Problem& problem, const Picks& picks) {
  const std::string name = name_of(build.product);
  // The index has Graph Learning for x86_64 alone.
  const bool is_on_index = build.is_on_default_index &&
                           (build.product != Product::mindspore_gl || !problem.target.is_arm);
  if (!name.starts_with("mindspore") || is_on_index) {
    return fit::requirement_for(build);
  }
  return name + " @ " +
         catalog::mindspore_wheel(name, build.version, python_for(problem, picks),
                                  problem.target.is_arm ? "aarch64" : "x86_64");
}

}  // namespace

std::vector<PipStep> pip_steps_for(const Problem& problem, const Picks& picks,
                                   const std::optional<std::string>& torch_index) {
  std::vector<PipStep> steps;
  PipStep usual;
  std::optional<PipStep> from_feed;
  for (const Pick& pick : picks) {
    const PackageBuild& build = *pick.build;
    if (!is_framework(build.product)) continue;
    PipStep step = build.product == Product::torch
                       ? torch_step(problem, build, torch_index)
                       : PipStep{{requirement_in(build, problem, picks)}};
    // It pins a PyTorch of its own, which the later steps replace.
    if (build.vllm) steps.push_back({{"vllm" + fit::pin_of(*build.vllm)}});
    if (build.product != Product::torch && !build.index.empty()) step.index = build.index;
    if (build.product == Product::jax && step.index) {
      // A page of links, not an index.
      append(step.requirements, {"--find-links", *std::exchange(step.index, std::nullopt)});
    }
    if (!step.index) {
      append(usual.requirements, std::move(step.requirements));
    } else if (build.product == Product::onnxruntime) {
      // Its feed has nothing else, so what it depends on must be there first.
      append(usual.requirements,
             {"coloredlogs", "flatbuffers", "numpy", "packaging", "protobuf", "sympy"});
      from_feed = {{"onnxruntime-gpu" + fit::pin_of(build.version)}, step.index};
    } else {
      steps.push_back(std::move(step));
    }
  }
  if (const auto ceiling = cudnn_ceiling(problem, picks)) usual.requirements.push_back(*ceiling);
  if (build_of(picks, Product::cann) != nullptr && !usual.requirements.empty()) {
    // CANN's compiler imports these, and no wheel asks for them.
    for (const char* name : {"attrs", "decorator", "numpy", "psutil", "pyyaml", "scipy", "sympy"}) {
      add_once(usual.requirements, name);
    }
  }
  const bool uses_pip = !usual.requirements.empty() || !steps.empty();
  if (uses_pip && std::ranges::any_of(picks, needs_numpy_1)) {
    std::erase(usual.requirements, "numpy");
    usual.requirements.emplace_back("numpy<2");
  }
  if (!usual.requirements.empty()) steps.push_back(std::move(usual));
  if (from_feed) steps.push_back(std::move(*from_feed));
  return steps;
}

}  // namespace accelup::solver
