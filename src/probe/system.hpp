#pragma once

#include <vector>

#include "machine/snapshot.hpp"
#include "probe/probe.hpp"

namespace accelup {

System probe_system(Probe& probe);

/// Every vendor's accelerators on the PCI bus, whether or not a driver has them.
Fact<std::vector<Device>> probe_pci_devices(const Probe& probe);
/// The ids of the PCI devices that have this vendor and start of a class id.
std::vector<std::string> pci_device_ids(const Probe& probe, std::string_view vendor_id,
                                        std::string_view class_id);

}  // namespace accelup
