#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/snapshot.hpp"

// What the installed software asks of a driver and a GPU, and what the driver in use gives.
namespace accelup {

struct CudaNeed {
  std::string subject;  ///< An entry point's name, or `cuda` for the toolkit.
  Version cuda;
  std::string path;
};

std::optional<Version> cuda_needed_by(const Snapshot& machine, const EntryPoint& entry);
std::vector<CudaNeed> cuda_needs(const Snapshot& machine);

/// What a host must offer to run all of it: the question to ask of a container image.
struct HostRequirements {
  Version cuda;
  std::optional<Version> oldest_driver;
  std::vector<std::string> gpus;  ///< Such as `sm_90`.
};
std::optional<HostRequirements> host_requirements(const Snapshot& machine);

/// Each different file that some entry point gets for a name of the driver's.
std::vector<const Library*> driver_libraries(const Snapshot& machine, std::string_view name);
/// Whether it is a forward-compatibility driver from a `cuda-compat` package.
bool is_compat(const Snapshot& machine, const LibraryFile& file);
/// As `driver_cuda`, or more where a newer forward-compatibility driver is what loads.
std::optional<Version> usable_cuda(const Snapshot& machine);
/// How NVML failed, unless it only said that a machine with no GPU has no driver.
std::optional<Message> nvml_problem(const Snapshot& machine);

}  // namespace accelup
