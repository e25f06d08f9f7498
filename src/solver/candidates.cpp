// Which builds a request could mean.
#include "base/lists.hpp"
#include "base/memo.hpp"
#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "rules/device_fit.hpp"
#include "rules/evidence.hpp"
#include "solver/ascend.hpp"

namespace accelup::solver {
namespace {

using Builds = std::vector<const PackageBuild*>;

/// `cu124` and `cuda12.4` name one minor, `cu12` and `cuda12` a major, and `rocm` any ROCm.
bool is_variant_of(const PackageBuild& build, std::string_view typed) {
  if (typed == build.variant) return true;
  if (typed.starts_with("rocm")) {
    return build.variant.starts_with(std::string(typed) + (typed == "rocm" ? "" : "."));
  }
  if (!typed.starts_with("cu") || !build.cuda) return false;
  std::string number(trim(typed, "cuda"));
  if (number.size() > 2 && !contains(number, ".")) number.insert(2, ".");
  const auto cuda = Version::parse(number);
  // JAX's table has the oldest minor that a build accepts.
  return cuda &&
         (build.product == Product::jax ? build.cuda->first(1) : *build.cuda).agrees_with(*cuda);
}

/// Whether it is the one of a release's builds that is meant where no spec names a variant.
bool is_usual(const PackageBuild& build, const Problem& problem) {
  if (build.product == Product::cann) return build.variant == fit::operators_for(problem.target);
  return !is_framework(build.product) || build.variant.empty() ||
         build.backend() == problem.backend_for(build.product);
}

bool is_allowed(const PackageBuild& build, const std::vector<const Spec*>& specs,
                const Problem& problem) {
  bool names_variant = false;
  for (const Spec* spec : specs) {
    const auto version = version_in(build, spec->name);
    if (!version || !spec->allows(*version)) return false;
    if (spec->variant().empty()) continue;
    if (!is_variant_of(build, spec->variant())) return false;
    names_variant = true;
  }
  return names_variant || is_usual(build, problem);
}

const PackageBuild* stand_in(const PackageBuild& model, const Spec& spec, const Version& version,
                             bool is_newer) {
  PackageBuild build = model;
  if (spec.name == "torchvision") {
    build.torchvision = version;
  } else if (spec.name == "torchaudio") {
    build.torchaudio = version;
  } else {
    const bool has_label = !is_python_package(spec.name) && spec.name != "gcc";
    build.version = has_label && version.size() < 3 ? version.first(3) : version;
    if (build.product == Product::gcc) build.version = version.first(1);
    if (build.product == Product::cuda) build.cuda = build.version;
    build.is_newer_than_catalog |= is_newer;
    if (is_newer) build.python_max.reset();
  }
  return kept(std::move(build), model);
}

/// Adds stand-ins for what a spec asks for, if no build answers to it exactly.
void add_stand_ins(Builds& builds, const Spec& spec) {
  const auto wanted = spec.lowest();
  if (!wanted) return;
  std::optional<Version> newest;
  std::optional<Version> nearest;  // Of the same minor.
  for (const PackageBuild* build : builds) {
    const auto version = version_in(*build, spec.name);
    if (!version) continue;
    // pip is given the version as it stands, so ONNX Runtime's 1.20 does not answer for 1.20.1.
    const bool is_vague = is_python_package(spec.name) && version->size() < wanted->size();
    if (spec.allows(*version) && !is_vague) return;
    newest = std::max(newest, version);
    if (catalog::is_same_minor(*version, *wanted) && (!nearest || *version < *wanted)) {
      nearest = version;
    }
  }
  const bool is_newer = *wanted > newest && !nearest;
  // These two tables have every patch release.
  if (is_one_of(spec.name, {"cuda", "torch"}) && *wanted < newest) return;
  const auto model = is_newer ? newest : nearest;
  Builds added;
  for (const PackageBuild* build : builds) {
    if (model && version_in(*build, spec.name) == model) {
      added.push_back(stand_in(*build, spec, *wanted, is_newer));
    }
  }
  std::erase_if(builds, [&](const PackageBuild* build) {
    return is_python_package(spec.name) && !added.empty() && !is_newer &&
           version_in(*build, spec.name) == model;
  });
  append(builds, std::move(added));
}

/// A torch-npu that is newer than the catalog needs the PyTorch of its own number.
void add_torch_for_later_plug_in(Builds& builds, const Problem& problem) {
  for (const Spec& spec : problem.specs) {
    const auto wanted = spec.name == "torch-npu" ? spec.lowest() : std::nullopt;
    if (wanted) add_stand_ins(builds, {"torch", wanted->first(3).text()});
  }
}

/// The catalog has no build for a CUDA major after its own, but there will be some.
void add_builds_for_later_cuda(Builds& builds, const Problem& problem) {
  std::optional<Version> cuda = problem.matched_cuda;
  for (const Spec& spec : problem.specs) {
    if (spec.name == "cuda") cuda = std::max(cuda, spec.lowest());
  }
  const auto& toolkits = catalog::cuda_releases();
  if (!cuda || builds.empty() || cuda->major_number() <= toolkits.back().version.major_number()) {
    return;
  }
  const PackageBuild& model = **std::ranges::max_element(builds, {}, [](const PackageBuild* build) {
    return std::tuple(build->cuda.has_value(), build->version, build->cuda);
  });
  PackageBuild build = model;
  build.cuda = cuda->first(model.variant.starts_with("cuda") ? 1 : 2);
  build.variant = (model.variant.starts_with("cuda") ? "cuda" : "cu") +
                  replace_all(build.cuda->text(), ".", "");
  build.is_newer_than_catalog = true;
  if (!model.index.empty()) build.index = replace_all(model.index, model.variant, build.variant);
  build.is_on_default_index &= model.index.empty();
  builds.push_back(kept(std::move(build), model));
}

}  // namespace

const PackageBuild* kept(PackageBuild build, const PackageBuild& model) {
  static Memo<PackageBuild> stand_ins;
  build.is_listed = false;
  return &stand_ins.get(
      join({fit::label_of(model), text_of(model.cuda), fit::label_of(build), text_of(build.cuda),
            text_of(build.torchvision), text_of(build.torchaudio)},
           " "),
      [&] { return build; });
}

std::optional<Version> version_in(const PackageBuild& build, std::string_view name) {
  if (name == "torchvision") return build.torchvision;
  return name == "torchaudio" ? build.torchaudio : build.version;
}

Builds allowed_builds(const Problem& problem, Product product) {
  Builds builds;
  for (const PackageBuild& build : catalog::builds_of(product)) builds.push_back(&build);
  std::vector<const Spec*> specs;
  for (const Spec& spec : problem.specs) {
    if (catalog::product_named(spec.name) != product) continue;
    specs.push_back(&spec);
    if (!is_of_ascend(product)) add_stand_ins(builds, spec);
  }
  if (is_of_ascend(product)) add_ascend_stand_ins(builds, problem, product);
  if (product == Product::torch) add_torch_for_later_plug_in(builds, problem);
  Spec matched;
  if (product == Product::cuda && problem.matched_cuda) {
    matched = {"cuda", problem.matched_cuda->first(1).text()};
    specs.push_back(&matched);
    add_stand_ins(builds, matched);
  }
  if (product >= Product::torch && product < Product::gcc && product != Product::cuda) {
    add_builds_for_later_cuda(builds, problem);
  }
  std::erase_if(builds,
                [&](const PackageBuild* build) { return !is_allowed(*build, specs, problem); });
  return builds;
}

bool is_unavailable(const Problem& problem, const PackageBuild& build) {
  const std::string name = name_of(build.product);
  return std::ranges::any_of(problem.unavailable, [&](const Release& lacking) {
    if (lacking.variant != build.variant) return false;
    if (lacking.name == name) {
      // A source that lacks 2.25.1.post1 may still have 2.25.1.
      return lacking.version == build.version && lacking.version.tail() == build.version.tail();
    }
    return build.product == Product::torch && lacking.name.starts_with(name) &&
           version_in(build, lacking.name) == lacking.version;
  });
}

const PackageBuild* counterpart_on(const PackageBuild* build, const fit::Target& target) {
  if (build->product != Product::cann || !fit::ascend_chip_in(target)) return build;
  const PackageBuild* own =
      first_where(catalog::builds_of(Product::cann), [&](const PackageBuild& other) {
        return other.version.text() == build->version.text() &&
               other.variant == fit::operators_for(target);
      });
  return own != nullptr ? own : build;
}

fit::Assessment assess_everywhere(const PackageBuild& build, const Problem& problem) {
  fit::Assessment worst = fit::assess(build, problem.target);
  for (const fit::Target& peer : problem.peers) {
    const fit::Assessment there = fit::assess(*counterpart_on(&build, peer), peer);
    if (!worst.obstacle) worst.obstacle = there.obstacle;
    if (!worst.doubt) worst.doubt = there.doubt;
    if (!worst.jit_gpu) worst.jit_gpu = there.jit_gpu;
    worst.is_fully_supported &= there.is_fully_supported;
  }
  return worst;
}

Picks candidates_for(const Problem& problem, Product product) {
  Picks candidates;
  for (const PackageBuild* build : allowed_builds(problem, product)) {
    if (is_unavailable(problem, *build)) continue;
    fit::Assessment assessment = assess_everywhere(*build, problem);
    // A doubt is no reason to replace what is there.
    if (is_installed_cann(*build, problem) && !problem.asks_for("cann")) assessment.doubt.reset();
    if (!assessment.obstacle) candidates.push_back({build, assessment});
  }
  return candidates;
}

}  // namespace accelup::solver
