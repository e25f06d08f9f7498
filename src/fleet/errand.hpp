#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/path.hpp"
#include "fleet/source.hpp"
#include "host/host.hpp"
#include "host/programs.hpp"
#include "host/scratch.hpp"

namespace accelup::fleet {

struct Errand {
  std::vector<std::string> arguments;  ///< For accelup on the node.
  std::optional<std::string> program;  ///< Its path there, if the user named one.
  std::chrono::milliseconds limit{};
  std::vector<std::string> engine_words;
  /// It is pointless, or trespasses, on a node where the job was given no GPU.
  bool needs_devices = false;
};

/// How one node is reached: a command that starts `sh` there and passes its own input on.
struct Route {
  std::vector<std::string> words;
  Variables variables;
  bool is_slurm = false;
};

/// What that `sh` is to run. The real script comes as a line of input, so no login shell, be it csh
/// or fish, ever sees a word of the user's.
inline constexpr const char* bootstrap = R"(read -r s || { echo; echo @accelup:deaf; }; eval "$s")";

/// Runs an errand on nodes. One that has no accelup is lent this one for the time of the errand.
class Courier {
 public:
  static Result<std::shared_ptr<Courier>> open(const Host& host, Errand errand);
  Courier(Errand errand, ScratchFolder folder)
      : errand_(std::move(errand)), folder_(std::move(folder)) {}

  [[nodiscard]] const Errand& errand() const { return errand_; }
  /// Unlike that of any other run.
  [[nodiscard]] std::string name() const { return path::name(folder_.path()); }
  Reply run(const Route& route);

 private:
  Result<Finished> send(const Route& route, bool lends_program,
                        std::chrono::steady_clock::time_point deadline);
  Result<std::string> input_for(const Route& route, bool lends_program);

  Errand errand_;
  ScratchFolder folder_;
  std::mutex mutex_;
};

}  // namespace accelup::fleet
