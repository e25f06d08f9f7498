#pragma once

#include "machine/snapshot.hpp"
#include "machine/snapshot_json.hpp"

namespace accelup {

/// Replaces the home folder, user, host name and UUIDs wherever they occur. The same name always
/// gets the same pseudonym, so findings hold and two snapshots of one machine compare equal.
Result<Snapshot> with_pseudonyms(const Snapshot& machine);

}  // namespace accelup
