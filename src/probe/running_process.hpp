#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "host/host.hpp"
#include "machine/snapshot.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// What `/proc` says of a process.
struct RunningProcess {
  std::string id;
  std::string program;  ///< The real path.
  std::string command;  ///< As it was started, which for Python names the environment.
  std::vector<std::string> mapped;
  std::vector<std::string> deleted;  ///< Mapped, and since replaced or removed.
};

/// Also gives the host that process's variables and working folder, and its root if it has another.
Result<RunningProcess> attach_to_process(Host& host, const std::string& id);

/// The interpreter of the environment that it runs in, if it is Python.
std::optional<std::string> interpreter_of(const Probe& probe, const RunningProcess& process);

/// What it has loaded. A wheel's copy of a library that it took from elsewhere counts as hidden.
EntryPoint describe_process(Probe& probe, const RunningProcess& process, const Snapshot& machine);

}  // namespace accelup
