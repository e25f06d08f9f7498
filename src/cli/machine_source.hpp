#pragma once

#include <functional>
#include <string>

#include "cli/options.hpp"

namespace accelup::cli {

/// A file, a pipe or `-`, in any encoding that people save it in.
Result<Snapshot> load_snapshot(const std::string& name);

using Collector = std::function<Result<Snapshot>(Host host)>;

/// The machine that the options mean: `--from`, or what `collect` finds here or under `--root`,
/// with the facts given by hand on top.
Result<Snapshot> obtain_machine(const Options& options, const Collector& collect);
/// Likewise, with every probe.
Result<Snapshot> obtain_machine(const Options& options);

/// Every probe, from inside the environment that the options name. The other environments are
/// searched for the libraries that the probes miss, and for those in `missed`.
Result<Snapshot> look_inside(const Options& options, Host host,
                             std::vector<std::string> missed = {});
/// Says that the user has an environment which this look leaves out, if that is so.
std::optional<Message> note_on_environment(const Options& options);

/// The flags with which another accelup looks where this one was told to, and speaks its language.
std::vector<std::string> focus_flags(const Options& options);

/// Gives the host the variables of the environment that `--name` or `--prefix` chose, if any.
std::optional<Error> enter_environment(const Options& options, Host& host);

}  // namespace accelup::cli
