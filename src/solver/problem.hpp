#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/build_fit.hpp"
#include "solver/request.hpp"

// The search's own view of a machine and a request, and its parts.
namespace accelup::solver {

using catalog::PackageBuild;
using catalog::Product;

struct Problem {
  fit::Target target;
  std::vector<Spec> specs;
  std::vector<Release> unavailable;
  /// The CUDA of the installed PyTorch, where the toolkit must fit it.
  std::optional<Version> matched_cuda;
  std::optional<Version> installed_torch;
  std::optional<Version> installed_torch_cuda;
  std::optional<Version> active_toolkit;
  std::optional<Version> installed_cann;
  /// Other machines that the builds must suit as well.
  std::vector<fit::Target> peers;

  [[nodiscard]] bool asks_for(std::string_view name) const;
  /// Those that the specs name and those that they need, in the order in which they are decided.
  [[nodiscard]] std::vector<Product> products() const;
  /// Which kind of a framework's builds is meant where no spec says.
  [[nodiscard]] catalog::Backend backend_for(Product product) const;
};

Problem problem_of(const Snapshot& machine, const Request& request);
/// The device that a plan is for, on a machine that has accelerators and none that runs CUDA.
std::optional<Device> other_vendor_of(const Snapshot& machine);

/// The builds that the specs allow, whether or not they suit the machine, oldest first. A release
/// that the catalog lacks, as a later patch or as newer than it, gets a stand-in.
std::vector<const PackageBuild*> allowed_builds(const Problem& problem, Product product);
/// The version of `torchvision` or `torchaudio` in a build of PyTorch, or else the build's own.
std::optional<Version> version_in(const PackageBuild& build, std::string_view name);
/// Keeps a stand-in for as long as the catalog's own builds last.
const PackageBuild* kept(PackageBuild build, const PackageBuild& model);
bool is_unavailable(const Problem& problem, const PackageBuild& build);

enum class Clash : uint8_t { none, cuda, cudnn, pins, python, compiler, cann, torch, torch_npu };
/// Why two builds of different products cannot be in one plan.
Clash clash_between(const PackageBuild& one, const PackageBuild& other);
Message explain(Clash clash, const PackageBuild& one, const PackageBuild& other);

struct Pick {
  const PackageBuild* build = nullptr;
  fit::Assessment fit;
};

/// In the order of `Product`.
using Picks = std::vector<Pick>;
const PackageBuild* build_of(const Picks& picks, Product product);
/// The first GPU build of a framework.
const PackageBuild* leading_framework(const Picks& picks);

/// The build itself, or for CANN the same release with the operators of that target's chip.
const PackageBuild* counterpart_on(const PackageBuild* build, const fit::Target& target);
/// On the target and its peers: the first objection of each sort. Its GPU may be a peer's.
fit::Assessment assess_everywhere(const PackageBuild& build, const Problem& problem);
/// The builds that the specs allow, the machine suits and the source has.
Picks candidates_for(const Problem& problem, Product product);
/// Sorts one product's candidates, best first, given what was decided before it.
void sort_by_preference(Picks& candidates, const Problem& problem, const Picks& decided);

/// The best builds that fit together and raise no doubt.
std::optional<Picks> search_without_doubts(const Problem& problem);
/// Those, or failing that the best that nothing rules out.
std::optional<Picks> search(const Problem& problem);

}  // namespace accelup::solver
