#pragma once

#include <optional>
#include <string>

#include "environment/recipe.hpp"
#include "install/pip_installer.hpp"
#include "install/site.hpp"
#include "machine/python.hpp"

// Python packages are left to uv or pip.
namespace accelup {

/// The interpreter to make a virtual environment from: of that version, if one is given.
Result<std::string> find_base_python(const Site& site, const std::optional<Version>& version);

/// Makes the record's virtual environment, installs its packages and notes their pins. What the
/// user had added to the one of `before` is installed again.
std::optional<Error> build_own_python(Site& site, const std::string& base, Record& record,
                                      const std::optional<Record>& before);

/// Into the user's own environment, in place.
std::optional<Error> install_into_python(Site& site, const Record& record);

/// Whether the record's Python lacks one of the recipe's builds.
bool lacks_packages(const Site& site, const Record& record);

/// Those of the record's Python, if it has one.
std::vector<std::string> wheel_folders_of(const Site& site, const Record& record);

}  // namespace accelup
