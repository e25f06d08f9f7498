#pragma once

#include <vector>

#include "machine/snapshot.hpp"
#include "probe/probe.hpp"

namespace accelup {

System probe_system(Probe& probe);

/// Every vendor's accelerators on the PCI bus, whether or not a driver has them.
Fact<std::vector<Device>> probe_pci_devices(const Probe& probe);
/// How many PCI devices have this vendor and start of a class id.
uint32_t count_pci_devices(const Probe& probe, std::string_view vendor_id,
                           std::string_view class_id);

/// The installed version of the first Debian package whose name starts as given.
std::optional<Version> debian_package_version(const Probe& probe, std::string_view prefix);

}  // namespace accelup
