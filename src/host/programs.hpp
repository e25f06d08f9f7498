#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "host/system.hpp"

// Running the user's own tools. No shell comes between, so each word stays one argument.
namespace accelup {

struct Command {
  std::vector<std::string> words;  ///< The first is a path.
  Variables variables;
  /// All that it prints goes to our standard error instead of being collected.
  bool is_shown = false;
  /// With a limit it gets no input, and is killed with all that it started when the time is up.
  std::optional<std::chrono::milliseconds> limit = std::nullopt;
  std::optional<std::string> folder = std::nullopt;  ///< Its working folder.
  // These go with a limit.
  std::optional<std::string> input_file = std::nullopt;
  /// Output past this is dropped, and on Linux it ends the program as the time limit would.
  size_t most_bytes = size_t{64} << 20U;
  /// It is asked to end before it is killed, since it has work elsewhere to call off.
  bool is_asked_first = false;
  /// On Linux, it is not waited for long once it has printed this.
  std::string last_words = {};
};

struct Finished {
  bool is_success = false;
  std::string output;
  std::string errors;
  bool has_timed_out = false;
  std::optional<std::string> signal = std::nullopt;  ///< The one that ended it, in words.
  bool has_printed_too_much = false;
};

/// The program ends with accelup, however that ends.
Result<Finished> run_program(const Command& command);

/// How many can run at a time before this process is out of descriptors.
size_t most_programs_at_once();

/// The path of accelup's own executable.
std::string own_program();

/// Hands this process over to a command. It returns only if that cannot be started.
Error become_program(const std::string& program, const Command& command);

}  // namespace accelup
