#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/version.hpp"
#include "probe/probe.hpp"

namespace accelup {

struct DebianPackage {
  std::string name;
  std::optional<Version> version;  ///< The upstream one.
  bool is_configured = true;
};

/// From dpkg's database: the packages with files on disk whose names start with one of these.
std::vector<DebianPackage> debian_packages(const Probe& probe, Words prefixes);
/// The paths that a package installed, for every architecture.
std::vector<std::string> files_of(const Probe& probe, const DebianPackage& package);

}  // namespace accelup
