#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/outcome.hpp"
#include "machine/readings.hpp"
#include "machine/snapshot.hpp"

// What `devices` shows, as plain data.
namespace accelup {

/// A fixed limit or ability of a device.
struct Property {
  enum class Unit : uint8_t { count, bytes, megahertz, bits, flag, mode };

  std::string id;  ///< Its name in JSON.
  Message label;
  Unit unit = Unit::count;
  /// One for each dimension, or none if it is unknown. A mode has `mode` instead.
  std::vector<uint64_t> values;
  std::optional<std::string> mode;  ///< As in `DeviceReading::compute_mode`.
};

struct DeviceProperties {
  ComputeDevice device;
  std::vector<Property> properties;
  std::map<std::string, bool> peers;  ///< Whether it can reach each other device's memory, by id.
};

/// What a vendor's compute interface said before it finished, failed or died.
struct VendorProperties {
  std::string vendor;
  std::vector<DeviceProperties> devices;
  std::optional<Message> problem;
};

struct ListedDevice {
  Device device;
  std::optional<uint32_t> index;  ///< As the vendor's own tool numbers it, if that was asked.
  std::optional<DeviceReading> reading;
  /// Several if programs see several of its partitions.
  std::vector<DeviceProperties> properties;
  std::optional<Message> why_no_properties;
};

struct DeviceList {
  Snapshot machine;
  std::vector<ListedDevice> devices;
  std::vector<VendorProblem> problems;  ///< Not NVIDIA's, which the Snapshot has.
  bool has_details = false;
};

/// Sets each device beside its own readings and properties. The libraries count devices in
/// different orders, and leave different ones out, so only a UUID or a bus id is trusted.
DeviceList list_devices(Snapshot machine, Readings readings = {},
                        std::vector<VendorProperties> properties = {});

/// Drops the devices that a container, a scheduler or a variable such as `CUDA_VISIBLE_DEVICES`
/// keeps from a process. Numbers count as the vendor's own tool does, which is how schedulers
/// set them.
void keep_visible(DeviceList& list, const std::map<std::string, std::string>& variables);

}  // namespace accelup
