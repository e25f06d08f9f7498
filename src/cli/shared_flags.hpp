#pragma once

#include "cli/grammar.hpp"

// Flags that several commands share.
namespace accelup::cli {

/// With `--json` and `--lang`.
CommandForm& add_command(Grammar& grammar, const char* name, Message help, Message group,
                         Options& options);
void add_language(CommandForm& command);

/// `--root`, and the facts given by hand.
void add_machine_flags(CommandForm& command, Options& options);
Flag& add_from(CommandForm& command, Options& options);
Flag& add_python(CommandForm& command, Options& options);
/// The machine, and the program, Python or process on it.
void add_focus_flags(CommandForm& command, Options& options);
void add_selection(CommandForm& command, Options& options);
/// The machine to choose versions for.
void add_target_flags(CommandForm& command, Options& options);
void add_request_flags(CommandForm& command, Options& options);
/// For the commands that work on this machine's devices, which no description can stand in for.
void add_live_flags(CommandForm& command, Options& options);

Flag& add_name(CommandForm& command, Options& options, Message help);
/// `--name` or `--prefix`.
void add_environment(CommandForm& command, Options& options, Message help,
                     const Strings& excluded = {});
void add_consent(CommandForm& command, Options& options);
void add_mirror(CommandForm& command, Options& options);

}  // namespace accelup::cli
