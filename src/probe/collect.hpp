#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "host/host.hpp"
#include "machine/snapshot.hpp"

// The ways in to the probes. Each gives a Snapshot, filled as far as its command needs.
namespace accelup {

/// What to look at besides the machine itself.
struct Focus {
  std::optional<std::string> python;
  /// A binary, a script, a compiled Python module, a build folder or a TensorRT engine.
  std::optional<std::string> program;
  std::optional<std::string> pid;
};

Result<Snapshot> collect_snapshot(Host host, const Focus& focus);

/// The system, the devices and their drivers.
Snapshot collect_devices(Host host);

/// The devices, and one entry point: a binary with every hidden copy of its libraries.
Result<Snapshot> collect_binary(Host host, const std::string& file);

/// What `accelup __worker JOB` runs.
[[noreturn]] void run_as_worker(std::string_view job);

}  // namespace accelup
