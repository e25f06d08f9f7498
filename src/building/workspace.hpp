#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "building/situation.hpp"
#include "building/toolchain.hpp"
#include "host/disk.hpp"

namespace accelup::building {

/// How a long step reaches the user.
struct Watcher {
  std::function<void(size_t done, size_t total)> on_progress;
  std::function<void(std::string_view bytes)> on_output;
  std::function<void()> on_end;
};

/// One build's folder, held against other runs, and the log of what is run there.
class Workspace {
 public:
  static Result<Workspace> open(const Situation& here, const BuildPlan& plan, Watcher watcher);

  /// Runs a command with the plan's variables and these. What it printed is then in `output`.
  std::optional<BuildFailure> run(const std::vector<std::string>& words,
                                  const Variables& more = {});
  /// Runs the plan's commands for one stage.
  std::optional<BuildFailure> run_stage(const BuildPlan& plan, std::string_view stage,
                                        const Variables& more = {});
  /// Compiles and links a kernel, which shows in seconds most of what would stop a long build.
  std::optional<BuildFailure> try_compiler(const Toolchain& tools);

  /// The last megabyte, at least.
  [[nodiscard]] const std::string& output() const { return output_; }
  [[nodiscard]] std::string log() const { return folder_ + "/build.log"; }

 private:
  Workspace(disk::Lock lock, disk::File log, std::string folder, Variables variables,
            Watcher watcher)
      : lock_(std::move(lock)),
        log_(std::move(log)),
        folder_(std::move(folder)),
        variables_(std::move(variables)),
        watcher_(std::move(watcher)) {}

  disk::Lock lock_;
  disk::File log_;
  std::string folder_;
  Variables variables_;
  Watcher watcher_;
  std::string output_;
};

inline std::optional<BuildFailure> as_failure(std::optional<Error> error) {
  return error ? std::optional(BuildFailure{std::move(*error)}) : std::nullopt;
}

/// The one wheel in a folder.
Result<std::string> wheel_in(const std::string& folder);

}  // namespace accelup::building
