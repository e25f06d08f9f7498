#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/ascend.hpp"
#include "machine/snapshot.hpp"
#include "paste/lines.hpp"

// The readers of the tools that list devices.
namespace accelup::paste {

inline constexpr size_t device_limit = 256;

/// What one run of a tool showed.
struct Sighting {
  std::vector<Device> devices;
  std::optional<Version> driver;  ///< NVIDIA's.
  std::optional<Version> driver_cuda;
  std::optional<Os> os;
  std::vector<ChipAlarm> alarms;
  std::optional<std::string> failure;  ///< What the tool said in place of an answer.
  bool is_disputed = false;            ///< An earlier run showed another machine.

  [[nodiscard]] bool is_empty() const { return devices.empty() && !driver && !failure; }
  /// Keeps one more than the limit, to show that it was passed.
  void add(Device device);
};

/// Of several runs of one tool, the last that lists devices tells how the machine is now.
class Runs {
 public:
  [[nodiscard]] Sighting& current() { return current_; }
  /// A tool that answers has got over any earlier failure.
  Sighting& start();
  void fail(std::string_view words) { failure_ = excerpt(words); }
  Sighting latest() &&;

 private:
  void keep();

  Sighting best_;
  Sighting current_;
  std::optional<std::string> failure_;
};

/// `00000000:0A:00.0` as `0000:0a:00.0`.
std::optional<std::string> bus_id_in(std::string_view word);
/// `16376MiB`, `16376 MiB` or `5375MB`, all of which the tools count in powers of two.
std::optional<uint64_t> mebibytes_in(std::string_view text);
Device device_named(std::string_view vendor, std::string_view name);
/// Adds what another tool knows of the same devices, and the devices that only it lists.
void merge_devices(std::vector<Device>& known, std::vector<Device> more);

Sighting read_smi_table(Lines lines);
/// `nvidia-smi -q`, with or without `-x`.
Sighting read_smi_query(Lines lines);
/// `nvidia-smi -L`, whose lines collect_env repeats.
Sighting read_smi_list(Lines lines);
Sighting read_device_query(Lines lines);
Sighting read_npu_smi(Lines lines);
Sighting read_rocminfo(Lines lines);

}  // namespace accelup::paste
