#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "host/system.hpp"

// Vendor libraries can crash or hang, so they are only ever opened in a worker: accelup started
// again as `accelup __worker JOB`, which reports line by line over a pipe.
namespace accelup {

inline constexpr std::string_view worker_argument = "__worker";
inline constexpr std::string_view worker_last_line = "\4";
inline constexpr size_t worker_report_limit = size_t{1} << 20U;
inline constexpr size_t worker_printed_limit = 8192;

enum class WorkerEnd : uint8_t { finished, crashed, timed_out, not_started };

using Deadline = std::chrono::steady_clock::time_point;

/// A worker to talk with. It is stopped when this object ends, or the thread that made it.
class Worker {
 public:
  /// Does not wait for it.
  Worker(const std::string& job, const Variables& variables);
  Worker(Worker&& other) noexcept;
  Worker& operator=(Worker&&) = delete;
  ~Worker();

  void send(std::string_view line);
  /// Nothing once it has ended or the deadline has passed; `end` says which. After a deadline it
  /// still runs, and can be asked again.
  std::optional<std::string> next_line(Deadline deadline);
  [[nodiscard]] WorkerEnd end() const;
  /// The signal or status behind a crash.
  [[nodiscard]] const std::string& cause_of_death() const;
  /// The last few kilobytes that its libraries printed.
  [[nodiscard]] const std::string& printed() const;
  /// Ends it, and waits up to `patience` for the system to take back what it held.
  void stop(std::chrono::milliseconds patience);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// In the worker: sends one line to the parent.
void report_to_parent(std::string_view line);
/// In the worker: waits for a line from the parent. Nothing if the parent has gone.
std::optional<std::string> line_from_parent();
/// In the worker: the file of each library that it has loaded, as the loader names it.
std::vector<std::string> loaded_libraries();
/// In the worker: tells the parent that all is said, and exits without running a library's
/// clean-up code.
[[noreturn]] void finish_worker();

/// Whether an error of `DynamicLibrary::open` says only that no library has that name.
bool is_plain_absence(std::string_view error, const std::string& name);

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

  /// The file that the loader chose.
  [[nodiscard]] std::string path() const;

 private:
  explicit DynamicLibrary(void* handle) : handle_(handle) {}
  [[nodiscard]] void* find(const char* name) const;

  void* handle_;
};

}  // namespace accelup
