#include "rules/wheel_pins.hpp"

#include "base/lists.hpp"
#include "machine/queries.hpp"

namespace accelup {

std::vector<Requirement> nvidia_pins(const Snapshot& machine, const Framework& framework) {
  std::vector<Requirement> found;
  const Package* package = find_package(machine, framework.package.value_or(""));
  if (package == nullptr) return found;
  for (const Requirement& requirement : package->requirements) {
    if (requirement.extra) continue;
    if (requirement.name.starts_with("nvidia-")) found.push_back(requirement);
    const Package* bundle =
        requirement.name == "cuda-toolkit" ? find_package(machine, requirement.name) : nullptr;
    if (bundle == nullptr) continue;
    for (const Requirement& part : bundle->requirements) {
      if (part.extra && has(requirement.extras, *part.extra)) found.push_back(part);
    }
  }
  return found;
}

std::optional<std::string> pin_of(const Snapshot& machine, const std::string& wheel) {
  for (const Framework& framework : frameworks_of(machine)) {
    for (const Requirement& pin : nvidia_pins(machine, framework)) {
      if (pin.name == wheel && !pin.specifiers.empty()) return pin.specifiers;
    }
  }
  return std::nullopt;
}

std::string cudnn_wheel_of(const Framework& framework) {
  return framework.cuda ? "nvidia-cudnn-cu" + framework.cuda->first(1).text() : "";
}

}  // namespace accelup
