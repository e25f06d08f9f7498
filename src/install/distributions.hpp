#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "install/site.hpp"
#include "machine/python.hpp"

// Which distributions a Python has installed.
namespace accelup {

struct Installed {
  std::string name;  ///< Normalised.
  std::string version;
  std::string site;
  std::string about;           ///< Its `.dist-info` or `.egg-info`.
  bool is_from_index = false;  ///< And not from a file, a folder or a repository.
};

std::vector<Installed> installed_in(const std::string& site);

/// As it is now, and without the caller's `PYTHONPATH`.
std::optional<PythonEnvironment> python_at(const Site& site, const std::string& interpreter);
using Distributions = std::map<std::string, Installed>;
/// By name, of each the one that `import` finds.
Distributions packages_of(const Site& site, const std::string& interpreter);

}  // namespace accelup
