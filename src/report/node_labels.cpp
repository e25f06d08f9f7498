#include "report/node_labels.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "machine/queries.hpp"
#include "report/devices.hpp"
#include "rules/card_support.hpp"

namespace accelup {
namespace {

/// At most 63 letters, digits and `-_.`, with a letter or digit at each end.
std::string as_label(std::string_view text) {
  std::string label;
  for (const char c : text) {
    if (is_name_character(c) || c == '.') {
      label += c;
    } else if (!label.ends_with('-')) {
      label += '-';
    }
  }
  return std::string(trim(trim(label, "-_.").substr(0, 63), "-_."));
}

/// Not those passed to a virtual machine, nor built-in graphics beside a card.
std::vector<const Device*> schedulable(std::vector<const Device*> devices) {
  std::erase_if(devices, [](const Device* device) { return device->kernel_driver.is("vfio-pci"); });
  if (std::ranges::any_of(devices, [](const Device* device) {
        return !device->is_integrated && !device->is_npu;
      })) {
    std::erase_if(devices,
                  [](const Device* device) { return device->is_integrated && !device->is_npu; });
  }
  return devices;
}

/// Of one vendor's devices. Where they differ, a selector for the least of them must be safe.
std::map<std::string, std::string> labels_of(const Snapshot& machine,
                                             const std::vector<const Device*>& devices) {
  std::map<std::string, std::string> labels{{"present", "true"},
                                            {"count", std::to_string(devices.size())}};
  const auto add = [&](const std::string& name, const std::optional<std::string>& value) {
    if (!value) return;
    const auto [place, is_new] = labels.emplace(name, *value);
    if (place->second != *value) place->second = "mixed";
  };
  std::set<uint64_t> memories;
  for (const Device* device : devices) {
    add("product", device->name);
    add("arch", device->arch);
    if (device->arch) add("arch." + *device->arch, "true");
    if (device->is_npu) add("npu", "true");
    memories.insert(device->memory_bytes.value_or(0));
    if (!has_nvidia_driver(machine, *device)) {
      add("driver", own_driver_of(machine, *device));
      continue;
    }
    if (const auto& driver = machine.nvidia.driver.value()) {
      add("driver", driver->text());
      add("driver.major", std::to_string(driver->major_number()));
    }
    if (const auto cuda = driver_cuda(machine)) {
      add("cuda", cuda->first(2).text());
      add("cuda.major", std::to_string(cuda->major_number()));
      add("cuda.minor", std::to_string(cuda->minor_number()));
    }
  }
  if (*memories.begin() > 0) add("memory-mib", std::to_string(*memories.begin() >> 20U));
  return labels;
}

}  // namespace

std::string node_labels(const Snapshot& machine) {
  const std::string prefix = "accelup.feature.node.kubernetes.io/";
  std::string lines;
  for (const std::string vendor : {"amd", "ascend", "intel", "nvidia"}) {
    const auto devices = schedulable(devices_of(machine, vendor));
    if (devices.empty()) continue;
    for (const auto& [name, value] : labels_of(machine, devices)) {
      if (as_label(value).empty()) continue;
      lines.append(prefix)
          .append(as_label(join({vendor, name}, ".")))
          .append("=")
          .append(as_label(value))
          .append("\n");
    }
  }
  return prefix + (lines.empty() ? "present=false\n" : "present=true\n") + lines;
}

}  // namespace accelup
