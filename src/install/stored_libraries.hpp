#pragma once

#include <string>
#include <vector>

#include "host/host.hpp"
#include "machine/snapshot.hpp"

namespace accelup {

/// Where the user's environments, but for the one in use, have libraries of these names.
std::vector<StoredLibrary> find_stored_libraries(const Host& host,
                                                 const std::vector<std::string>& names);

}  // namespace accelup
