#pragma once

#include <functional>
#include <memory>

#include "cli/commands.hpp"
#include "install/change.hpp"
#include "report/environments.hpp"

// What the commands that change things share: the Site, consent, and the course of an install.
namespace accelup::cli {

Result<std::unique_ptr<Site>> open_site_unlocked(const Options& options);
/// Locked, unless this is a dry run.
Result<std::unique_ptr<Site>> open_site(const Options& options);

/// Refuses at once where there will be nobody to ask.
std::optional<Error> check_can_ask(const Options& options);
/// Asks whether to go on.
bool is_agreed();
/// Shows `what` on standard error, and asks unless `--yes` was given or there is no terminal.
std::optional<Error> get_consent(const Options& options, const std::string& what);

Answer answer_with(const Summary& done, const Options& options, text::Style style);
Answer answer_with(const Conflict& conflict, const Options& options, text::Style style);

/// The options with what the environment remembers: its Python, and the GPU it was described for.
Result<Snapshot> target_for(Options& options, const Destination& destination);
Circumstances circumstances_of(const Options& options, const Snapshot& machine);

/// Proposes, asks, and carries out. `on_done` gets the recipe as it was installed, and
/// `try_it` the environment.
Result<Answer> settle(Site& site, const Destination& destination, Resolution resolution,
                      const Circumstances& circumstances, const Options& options, text::Style style,
                      const std::function<std::optional<Error>(const Recipe&)>& on_done = {},
                      const std::function<Verification(const Environment&)>& try_it = {});

/// The whole course of `install`, and of `remove` for single packages.
Result<Answer> change_environment(Options options, Wishes wishes, text::Style style);
/// Likewise, for a caller that holds the lock.
Result<Answer> change_environment(Site& site, Options options, Wishes wishes, text::Style style);

/// An install that is one step of another command: it has no report of its own and no proof, and
/// a conflict is an error.
std::optional<Error> install_as_step(Site& site, Options options, Wishes wishes);

}  // namespace accelup::cli
