#include "checks/environments.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/ascend.hpp"
#include "machine/queries.hpp"

namespace accelup {

namespace {

std::string torch_variant_of(const Recipe& recipe) {
  const Product* torch = recipe.product("torch");
  return torch != nullptr ? torch->variant : "";
}

bool uses_cann(const Recipe& recipe) {
  return std::ranges::any_of(recipe.products, [](const Product& product) {
    return has_installer(product.name) || product.name == "torch-npu" ||
           product.variant == "ascend";
  });
}

bool is_alike(const Device& one, const Device& other) {
  const auto chip = ascend_chip_of(one);
  const auto other_chip = ascend_chip_of(other);
  if (chip && other_chip) return chip->name == other_chip->name;
  return one.vendor == other.vendor && (!one.arch || !other.arch || one.arch == other.arch);
}

/// For an environment whose work is on AMD, Ascend or Intel, or on the CPU through their software.
std::optional<Message> why_not_on_these(const Snapshot& real, const Snapshot& target,
                                        const Environment& environment) {
  const auto here = real.devices.value().value_or(std::vector<Device>());
  for (const Device& meant : target.devices.value().value_or(std::vector<Device>())) {
    if (std::ranges::none_of(here, [&](auto& device) { return is_alike(device, meant); })) {
      return msg("proof.for_elsewhere");
    }
  }
  const std::string vendor = vendor_needed_by(environment);
  if (!vendor.empty() && devices_of(real, vendor).empty()) return msg("proof.nothing_here");
  return std::nullopt;
}

}  // namespace

std::string vendor_needed_by(const Environment& environment) {
  const Recipe& recipe = environment.record.recipe;
  if (uses_cann(recipe)) return "ascend";
  if (torch_variant_of(recipe).starts_with("rocm")) return "amd";
  return torch_variant_of(recipe) == "xpu" ? "intel" : "";
}

bool is_for_cuda(const Environment& environment) {
  const Recipe& recipe = environment.record.recipe;
  const bool has_cuda = std::ranges::any_of(recipe.products, [](const Product& product) {
    return product.name == "cuda" || product.variant.starts_with("cu");
  });
  return has_cuda ||
         (vendor_needed_by(environment).empty() && recipe.product("openvino") == nullptr &&
          recipe.product("mindspore") == nullptr);
}

bool proves_environment(const std::string& id, const Snapshot& machine,
                        const Environment& environment, Thoroughness thoroughness) {
  const Recipe& recipe = environment.record.recipe;
  const std::string_view group = before(id, ".");
  if (is_one_of(id, {"cuda.driver", "cuda.kernel"})) return is_for_cuda(environment);
  // Compiling an operator takes a minute, like nvcc's checks.
  if (id == "ascend.custom-operator" && thoroughness == Thoroughness::quick) return false;
  if (group == "ascend") return uses_cann(recipe);
  if (group == "mindx") return recipe.product("mindx-sdk") != nullptr;
  if (group == "openvino") return recipe.product(group) != nullptr;
  if (group == "hip") return torch_variant_of(recipe).starts_with("rocm");
  if (group == "level-zero") return torch_variant_of(recipe) == "xpu";
  // Under torch-npu it is the CPU build, whose own check would say nothing about the chip.
  if (id == "python.torch" && recipe.product("torch-npu") != nullptr) return false;
  if (group == "python") return recipe.product(after(id, ".")) != nullptr;
  if (thoroughness == Thoroughness::quick && is_one_of(group, {"nvcc", "nccl", "tensorrt"})) {
    return false;
  }
  if (group == "nvcc") return recipe.has_nvcc();
  if (group == "tensorrt") return recipe.product(group) != nullptr;
  return std::ranges::any_of(machine.library_files, [&](const LibraryFile& file) {
    return file.product == group && !file.is_stub && path::is_inside(file.path, environment.root);
  });
}

std::optional<Message> why_not_provable(const Snapshot& real, const Snapshot& target,
                                        const Environment& environment, bool is_described) {
  if (!is_for_cuda(environment)) return why_not_on_these(real, target, environment);
  const auto here = cuda_devices(real);
  if (here.empty()) return msg("proof.nothing_here");
  const auto is_meant = [&](const Device* device) {
    return std::ranges::count(cuda_devices(target), device->arch, &Device::arch) > 0;
  };
  if (is_described && (!std::ranges::all_of(here, is_meant) ||
                       real.nvidia.driver.value() < target.nvidia.driver.value())) {
    return msg("proof.for_elsewhere");
  }
  return std::nullopt;
}

Verification verification_of(Proof proof, const Environment& environment) {
  if (proof.count(CheckStatus::skipped) == proof.checks.size()) {
    return {.why_not = msg("proof.nothing_here")};
  }
  // A GPU that is out of reach or taken says nothing about what was installed.
  const CheckResult& driver = proof.checks.front();
  if (is_for_cuda(environment) && proof.count(CheckStatus::passed) == 0 && driver.finding &&
      (!driver.device || is_one_of(*driver.finding, {"gpu-out-of-memory", "gpu-unavailable"}))) {
    return {.why_not = msg("proof.unusable").because(proof.findings.front().message)};
  }
  return {.proof = std::move(proof)};
}

}  // namespace accelup
