#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fleet/errand.hpp"

namespace accelup::fleet {

/// The hosts of a file, through the user's own `ssh` and its configuration.
Result<Contacts> contacts_by_ssh(const Host& host, const std::string& host_file,
                                 const std::shared_ptr<Courier>& courier);

/// The nodes of the current allocation, or outside one those of the cluster or a partition. Each
/// gets a `srun` of its own, so that one which hangs holds up no other.
Result<Contacts> contacts_by_slurm(const Host& host, const std::optional<std::string>& partition,
                                   const std::shared_ptr<Courier>& courier);

}  // namespace accelup::fleet
