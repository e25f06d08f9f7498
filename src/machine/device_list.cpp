#include "machine/device_list.hpp"

#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/device_names.hpp"

namespace accelup {
namespace {

using Text = std::optional<std::string>;

Text unless_empty(const std::string& text) { return text.empty() ? std::nullopt : Text(text); }

/// The only device that passes a test, or null.
template <class Test>
ListedDevice* only_one(std::vector<ListedDevice>& devices, const std::string& vendor, Test test) {
  const auto fits = [&](const ListedDevice& listed) {
    return listed.device.vendor == vendor && test(listed.device);
  };
  return std::ranges::count_if(devices, fits) == 1 ? first_where(devices, fits) : nullptr;
}

ListedDevice* same_device(std::vector<ListedDevice>& devices, const Device& other) {
  const auto by = [&](Text Device::* field) {
    return only_one(devices, other.vendor, [&](const Device& known) {
      return known.*field && known.*field == other.*field;
    });
  };
  if (ListedDevice* found = by(&Device::uuid)) return found;
  // A partition may have a UUID of its own, but it has its device's address.
  if (ListedDevice* found = by(&Device::bus_id)) return found;
  // A Jetson's one GPU has neither.
  ListedDevice* alone = only_one(devices, other.vendor, [](const Device&) { return true; });
  return alone != nullptr && !alone->device.uuid && !alone->device.bus_id ? alone : nullptr;
}

/// Devices with no identity, or two chips behind one address, are in the order of their readings.
bool may_be(const Device& known, const Device& named) {
  if (known.vendor != named.vendor || known.uuid || named.uuid) return false;
  if (named.vendor == "nvidia") return !known.bus_id && named.name;
  return !known.bus_id || !named.bus_id || known.bus_id == named.bus_id;
}

void complete(Device& device, const DeviceReading& reading) {
  if (!device.name) device.name = reading.name;
  if (!device.arch) device.arch = reading.arch;
  if (!device.memory_bytes) device.memory_bytes = reading.memory_total_bytes;
  if (!device.driver_version) device.driver_version = reading.driver;
  complete_from_catalog(device);
}

/// Where no tool has numbered a vendor's devices, they go by their order.
void number_the_rest(std::vector<ListedDevice>& devices) {
  std::set<std::string> numbered;
  for (const ListedDevice& listed : devices) {
    if (listed.index) numbered.insert(listed.device.vendor);
  }
  std::map<std::string, uint32_t> counts;
  for (ListedDevice& listed : devices) {
    if (!numbered.contains(listed.device.vendor)) listed.index = counts[listed.device.vendor]++;
  }
}

void add_reading(std::vector<ListedDevice>& devices, DeviceReading reading) {
  const Device named{.vendor = reading.vendor,
                     .name = reading.name,
                     .arch = reading.arch,
                     .bus_id = reading.bus_id,
                     .uuid = reading.uuid,
                     .memory_bytes = reading.memory_total_bytes};
  ListedDevice* listed = same_device(devices, named);
  if (listed == nullptr || listed->reading) {
    listed = first_where(devices, [&](const ListedDevice& known) {
      return !known.reading && may_be(known.device, named);
    });
  }
  // A GPU that NVML has lost tells nothing by which to find it, and is among the others already.
  if (listed == nullptr && !named.name && named.vendor == "nvidia") return;
  if (listed == nullptr) listed = &devices.emplace_back(ListedDevice{.device = named});
  if (reading.vendor != "nvidia") complete(listed->device, reading);
  listed->index = reading.index;
  listed->reading = std::move(reading);
}

void add_properties(std::vector<ListedDevice>& devices, VendorProperties found) {
  for (DeviceProperties& properties : found.devices) {
    const ComputeDevice& seen = properties.device;
    const Device named{.vendor = seen.vendor,
                       .name = seen.name,
                       .arch = seen.arch,
                       .bus_id = unless_empty(seen.bus_id),
                       .uuid = unless_empty(seen.uuid),
                       .memory_bytes = seen.memory_bytes};
    ListedDevice* listed = same_device(devices, named);
    if (listed == nullptr) listed = &devices.emplace_back(ListedDevice{.device = named});
    if (!listed->device.arch) listed->device.arch = seen.arch;
    listed->properties.push_back(std::move(properties));
  }
  for (ListedDevice& listed : devices) {
    if (listed.device.vendor != found.vendor) continue;
    listed.why_no_properties = found.problem;
    if (!found.problem && listed.properties.empty()) {
      listed.why_no_properties = msg("details.not_listed");
    }
  }
}

bool is_named(const ListedDevice& listed, std::string_view entry) {
  const auto starts = [&](const Text& uuid) {
    return contains(entry, "-") && uuid.value_or("").starts_with(entry);
  };
  return starts(listed.device.uuid) ||
         (listed.reading &&
          std::ranges::any_of(listed.reading->partitions, starts, &PartitionReading::uuid));
}

/// As the runtimes do, it stops at the first entry that names none.
std::vector<const ListedDevice*> chosen_by(std::string_view choice,
                                           const std::vector<const ListedDevice*>& among) {
  std::vector<const ListedDevice*> chosen;
  for (const std::string_view entry : split(choice, ", ")) {
    const auto place = parse_number(before(entry, "."));
    const auto* named = first_where(among, [&](auto* listed) { return is_named(*listed, entry); });
    if (named == nullptr && (!place || *place >= among.size())) break;
    add_once(chosen, named != nullptr ? *named : among[place.value_or(0)]);
  }
  return chosen;
}

/// Those that count for a vendor, each of which chooses among what the one before it left.
std::vector<std::string> choosers_of(const std::string& vendor,
                                     const std::map<std::string, std::string>& variables) {
  if (vendor == "nvidia") return {"CUDA_VISIBLE_DEVICES"};
  if (vendor == "ascend") return {"ASCEND_RT_VISIBLE_DEVICES"};
  if (vendor == "intel") return {"ZE_AFFINITY_MASK"};
  // HIP heeds CUDA's variable too, which Slurm sets beside ROCR's for the same devices.
  if (!variables.contains("ROCR_VISIBLE_DEVICES") && !variables.contains("HIP_VISIBLE_DEVICES"))
    return {"CUDA_VISIBLE_DEVICES"};
  return {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"};
}

}  // namespace

DeviceList list_devices(Snapshot machine, Readings readings,
                        std::vector<VendorProperties> properties) {
  std::vector<ListedDevice> devices;
  for (const Device& device : machine.devices.value().value_or(std::vector<Device>())) {
    devices.push_back({.device = device});
  }
  // A chip without an address gets what the others leave.
  std::ranges::stable_partition(readings.devices, [](const DeviceReading& reading) {
    return reading.bus_id || reading.vendor == "nvidia";
  });
  for (DeviceReading& reading : readings.devices) add_reading(devices, std::move(reading));
  for (VendorProperties& found : properties) add_properties(devices, std::move(found));
  number_the_rest(devices);
  std::erase_if(readings.problems, [](auto& problem) { return problem.vendor == "nvidia"; });
  return {.machine = std::move(machine),
          .devices = std::move(devices),
          .problems = std::move(readings.problems)};
}

void keep_visible(DeviceList& list, const std::map<std::string, std::string>& variables) {
  std::map<std::string, std::vector<const ListedDevice*>> by_vendor;
  const auto is_always_visible = [](const Device& device) {
    return device.vendor == "intel" && device.is_npu;
  };
  for (const ListedDevice& listed : list.devices) {
    if (listed.device.is_granted && !is_always_visible(listed.device))
      by_vendor[listed.device.vendor].push_back(&listed);
  }
  for (auto& [vendor, devices] : by_vendor) {
    for (const std::string& name : choosers_of(vendor, variables)) {
      if (variables.contains(name)) devices = chosen_by(variables.at(name), devices);
    }
  }
  std::vector<ListedDevice> visible;
  for (const ListedDevice& listed : list.devices) {
    if (is_always_visible(listed.device) || has(by_vendor[listed.device.vendor], &listed))
      visible.push_back(listed);
  }
  list.devices = std::move(visible);
}

}  // namespace accelup
