#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "solver/request.hpp"
#include "store/config.hpp"

namespace accelup::cli {

/// `--components` and `--match-python` imply `cuda`. No specs at all is for the caller to judge.
Result<Request> request_from(const Options& options, const Config& config,
                             const std::vector<std::string>& specs);

/// The machine to choose versions for. Where it is described by hand, what was given is not
/// probed, and what belongs to this machine alone is left out.
Result<Snapshot> obtain_target(const Options& options);

}  // namespace accelup::cli
