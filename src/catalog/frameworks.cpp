#include "catalog/frameworks.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/gpus.hpp"
#include "catalog/table.hpp"

namespace accelup::catalog {
namespace {

std::vector<std::string> targets_in(const Row& row, std::string_view architecture) {
  const std::string_view column = architecture == "aarch64" ? "sm_aarch64" : "sm_x86_64";
  std::vector<std::string> targets;
  if (row.is_unchecked(column)) return targets;
  for (const std::string_view entry : split(row.text(column), " ")) {
    const auto capability = parse_capability(entry);
    if (!capability) continue;
    targets.push_back(arch_name(*capability));
    if (entry.ends_with("+PTX")) targets.push_back("compute_" + std::to_string(*capability));
  }
  return targets;
}

}  // namespace

std::vector<FrameworkBuild> cuda_builds(std::string_view framework, std::string_view architecture) {
  std::vector<FrameworkBuild> builds;
  if (!is_one_of(framework, {"torch", "tensorflow", "jax", "onnxruntime", "paddle"})) return builds;
  const Table& builds_table = table("frameworks/" + std::string(framework));
  for (const Row& row : builds_table.rows()) {
    const auto version = row.version("version");
    const auto cuda = row.version("cuda");
    if (!version || !cuda) continue;
    // Not every framework's table has these.
    const auto optional = [&](std::string_view column) {
      return has(builds_table.columns(), column) ? row.text(column) : "";
    };
    builds.push_back({.version = *version,
                      .cuda = *cuda,
                      .cudnn = row.is_unchecked("cudnn") ? std::nullopt : row.version("cudnn"),
                      .targets = targets_in(row, architecture),
                      .python_min = Version::parse(optional("python_min")),
                      .python_max = Version::parse(optional("python_max")),
                      .is_on_default_index = optional("default_index") != "no",
                      .index = std::string(optional("index_url"))});
  }
  return builds;
}

std::optional<FrameworkBuild> find_build(std::string_view framework, const Version& version,
                                         const std::optional<Version>& cuda,
                                         std::string_view architecture) {
  // JAX changes its requirements between patch releases, and lists only the oldest CUDA minor.
  const bool is_jax = framework == "jax";
  const size_t parts = is_jax ? 3 : 2;
  std::optional<FrameworkBuild> found;
  for (FrameworkBuild& build : cuda_builds(framework, architecture)) {
    if (build.version.first(parts) != version.first(parts)) continue;
    if (cuda && !build.cuda.agrees_with(is_jax ? cuda->first(1) : *cuda)) continue;
    // Without the CUDA release, several builds leave the question open.
    if (found && !cuda && found->cuda != build.cuda) return std::nullopt;
    if (!found || build.version <= version) found = std::move(build);
  }
  return found;
}

std::string newest_torch_variant(std::string_view prefix) {
  std::string_view newest = prefix;
  for (const Row& row : table("frameworks/torch").rows()) {
    if (row.text("variant").starts_with(prefix)) newest = row.text("variant");
  }
  return std::string(newest);
}

}  // namespace accelup::catalog
