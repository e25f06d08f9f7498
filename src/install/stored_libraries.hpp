#pragma once

#include <string>
#include <vector>

#include "host/host.hpp"
#include "machine/snapshot.hpp"

namespace accelup {

/// Where the user's environments have libraries of these names. Nowhere if one of them is in use.
std::vector<StoredLibrary> find_stored_libraries(const Host& host,
                                                 const std::vector<std::string>& names);

}  // namespace accelup
