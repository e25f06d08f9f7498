#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "machine/snapshot.hpp"

namespace accelup {

/// Facts given by hand, as typed.
struct Overrides {
  std::vector<std::string> gpus;
  std::optional<std::string> driver;
  std::optional<std::string> os;
  std::optional<std::string> python_version;
  std::optional<std::string> architecture;
  std::optional<std::string> distro;
  std::optional<std::string> glibc;
};

/// Puts the given facts in place of the detected ones, and forgets what they make meaningless:
/// this machine's kernel says nothing about a GPU that is elsewhere.
Result<Snapshot> apply_overrides(Snapshot machine, const Overrides& given);

/// Whether a value of `--driver` could be an NPU's. NVIDIA's numbers start at 100.
bool is_npu_driver(std::string_view typed);

bool describes_an_npu(const Overrides& given);

/// For a plan that is meant for another system, which has neither these compilers nor this glibc.
void forget_toolchain(Snapshot& machine, const Overrides& given);
/// Likewise for a container image, which has no CANN either.
void as_image(Snapshot& machine, const Overrides& given);

}  // namespace accelup
