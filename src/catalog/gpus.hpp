#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace accelup::catalog {

/// A compute capability as targets spell it: 8.6 is 86 and 12.0 is 120.
using Capability = uint32_t;

/// Reads `sm_86`, `compute_90a`, `8.6`, `9.0+PTX` or `86`.
std::optional<Capability> parse_capability(std::string_view text);
std::string arch_name(Capability capability);
/// `8.6`
std::string dotted(Capability capability);

struct GpuModel {
  std::optional<std::string> name;
  std::optional<Capability> capability;
};

/// Whose accelerator a PCI device is, if it is one. Ids are lower-case hexadecimal.
std::optional<std::string> vendor_of_pci_device(std::string_view vendor_id,
                                                std::string_view class_id,
                                                std::string_view device_id);
/// Whether PyTorch's `xpu` build runs on the Intel GPU with this device id.
bool runs_torch_xpu(std::string_view device_id);
GpuModel nvidia_model(std::string_view device_id);

/// `nvidia`, unless the name is plainly another vendor's.
std::string vendor_of_name(std::string_view name);
/// The capabilities of the NVIDIA models that a name could mean, in any case and spacing.
std::vector<Capability> capabilities_of_name(std::string_view name);
std::string nearest_gpu_name(std::string_view name);

}  // namespace accelup::catalog
