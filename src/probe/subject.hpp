#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "machine/snapshot.hpp"
#include "probe/collect.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// What the user's `PROGRAM` and `--python` turn out to be.
struct Subject {
  std::optional<std::string> interpreter;
  std::optional<std::string> binary;
  std::optional<std::string> extension;  ///< A compiled module for that interpreter.
  std::string build_folder;
};

/// A vendor's artifact, such as an engine, goes straight into the Snapshot.
Result<Subject> find_subject(Probe& probe, const Focus& focus, Snapshot& machine);

/// A path, or a command's name if no such file is in the working folder.
std::string locate(const Probe& probe, const std::string& name);

}  // namespace accelup
