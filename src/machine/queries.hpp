#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/snapshot.hpp"

// Questions that several probes, rules and reports ask of a Snapshot.
namespace accelup {

/// A library's file name, taken apart: `libcudnn-463fd6d5.so.8.9.7` is `libcudnn` and 8.9.7.
/// The hash that a wheel's repair tool adds is dropped.
struct LibraryName {
  std::string stem;
  std::optional<Version> version;
};
LibraryName parse_library_name(std::string_view file_name);

std::optional<std::string> variable_of(const Snapshot& machine, const std::string& name);
const Origin* origin_of(const Snapshot& machine, std::string_view variable, std::string_view value);

std::vector<const Device*> devices_of(const Snapshot& machine, std::string_view vendor);
/// The NVIDIA GPUs that CUDA could use, were its driver well.
std::vector<const Device*> cuda_devices(const Snapshot& machine);
/// Those that `CUDA_VISIBLE_DEVICES` leaves. All of them if it leaves none, or if it counts in
/// CUDA's own order of speed, which cannot be told from outside.
std::vector<const Device*> visible_cuda_devices(const Snapshot& machine);
bool has_no_accelerator(const Snapshot& machine);
/// Its name, or the best that stands in for one.
std::string label_of(const Device& device);

const Package* find_package(const Snapshot& machine, std::string_view name);
const Framework* find_framework(const Snapshot& machine, std::string_view name);
const std::vector<Framework>& frameworks_of(const Snapshot& machine);
const EntryPoint* find_entry_point(const Snapshot& machine, std::string_view name);
/// Whether a path lies in a folder where Python packages are installed.
bool is_in_site_packages(std::string_view path);

/// The request that loaded a file.
const Library* library_at(const EntryPoint& entry, std::string_view path);
/// The file that decides which release of a product an entry point runs.
const Library* library_of_product(const EntryPoint& entry, std::string_view product);

const CudaToolkit* toolkit_at(const Snapshot& machine, std::string_view root);
/// The toolkit that a build would use: the one on `PATH`, or else the CUDA home.
const CudaToolkit* active_toolkit(const Snapshot& machine);
/// The newest CUDA that the installed driver supports, from the driver or else the catalog.
std::optional<Version> driver_cuda(const Snapshot& machine);

}  // namespace accelup
