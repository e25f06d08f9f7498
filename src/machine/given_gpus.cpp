#include "machine/given_gpus.hpp"

#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "catalog/gpu_names.hpp"
#include "machine/device_names.hpp"

namespace accelup {
namespace {

std::vector<catalog::NamedGpu> candidates_for(const Device& device) {
  return device.vendor == "nvidia" && !device.arch && device.name
             ? catalog::gpus_named(*device.name)
             : std::vector<catalog::NamedGpu>();
}

}  // namespace

Result<Device> describe_gpu(const std::string& name) {
  Device device;
  device.name = trim(name);
  device.is_given = true;
  device.kernel_driver = Fact<std::string>::unknown(msg("unknown.given_by_hand"));
  device.vendor = catalog::vendor_of_name(name);
  if (device.vendor != "nvidia") {
    if (name.starts_with("gfx")) device.arch = before(name, ":");
    complete_from_catalog(device);
    return device;
  }
  auto capability = catalog::parse_capability(name);
  // "210" is a card, since no architecture has that number.
  const bool is_target = capability && (!parse_number(*device.name) ||
                                        catalog::architecture_of(*capability) != nullptr);
  const auto models = is_target ? std::vector<catalog::NamedGpu>() : candidates_for(device);
  if (!models.empty()) {
    capability = models.size() == 1 ? models.front().capability : std::nullopt;
  } else if (!capability) {
    return Error{msg("given.unknown_gpu", {{"name", name}}),
                 is_one_of(to_lower(name), {"none", "cpu"})
                     ? msg("given.no_gpu_meant")
                     : msg("given.nearest_gpu", {{"name", catalog::nearest_gpu_name(name)}})};
  }
  if (capability) device.arch = catalog::arch_name(*capability);
  return device;
}

std::optional<Error> ambiguity_of(const Device& device) {
  const auto models = candidates_for(device);
  if (models.size() < 2) return std::nullopt;
  std::vector<std::string> targets;
  for (const catalog::NamedGpu& model : models) {
    if (model.capability) targets.push_back(catalog::arch_name(*model.capability));
  }
  return Error{msg("given.ambiguous_gpu", {{"name", device.name.value_or("")}}),
               msg("given.choose_target", {{"targets", join(targets, ", ")}})};
}

bool is_only_on_arm(const Device& device) {
  const auto capability = device.vendor == "nvidia"
                              ? catalog::parse_capability(device.arch.value_or(""))
                              : std::nullopt;
  const auto* architecture = catalog::architecture_of(capability.value_or(0));
  return architecture != nullptr &&
         (architecture->is_tegra ||
          contains_any(replace_all(to_lower(device.name.value_or("")), " ", ""),
                       {"gh200", "gb200", "gb300", "gb10", "spark"}));
}

bool predates_cuda(const Device& device) {
  const auto models = candidates_for(device);
  return models.size() == 1 && !models.front().capability;
}

}  // namespace accelup
