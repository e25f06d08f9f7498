#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "host/system.hpp"

// Vendor libraries can crash or hang, so they are only ever opened in a worker: accelup started
// again as `accelup __worker JOB`, which reports line by line over a pipe.
namespace accelup {

inline constexpr std::string_view worker_argument = "__worker";

enum class WorkerEnd : uint8_t { finished, crashed, timed_out, not_started };

struct WorkerOutcome {
  WorkerEnd end = WorkerEnd::not_started;
  std::string detail;              ///< The signal or status behind a crash.
  std::vector<std::string> lines;  ///< All that it reported, even if it did not finish.
};

WorkerOutcome run_worker(const std::string& job, const Variables& variables,
                         std::chrono::milliseconds limit);

/// In the worker: sends one line to the parent.
void report_to_parent(std::string_view line);
/// In the worker: tells the parent that all is said, and exits without running a library's
/// clean-up code.
[[noreturn]] void finish_worker();

/// In the worker: a library opened through the system's loader, which stays open.
class DynamicLibrary {
 public:
  /// The error is the loader's own text.
  static Result<DynamicLibrary, std::string> open(const std::string& name);

  /// The first of the functions that the library has, or null.
  template <class Function>
  [[nodiscard]] Function* first_of(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (void* address = find(name)) return reinterpret_cast<Function*>(address);
    }
    return nullptr;
  }

 private:
  explicit DynamicLibrary(void* handle) : handle_(handle) {}
  [[nodiscard]] void* find(const char* name) const;

  void* handle_;
};

}  // namespace accelup
