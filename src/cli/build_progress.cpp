#include "cli/build_progress.hpp"

#include <chrono>
#include <memory>

#include "report/wording.hpp"

namespace accelup::cli {
namespace {

using Clock = std::chrono::steady_clock;

class Meter {
 public:
  void show(size_t done, size_t total) {
    const size_t tenth = done * 10 / total;
    if (!is_terminal_ && is_shown_ && tenth == tenth_) return;
    tenth_ = tenth;
    is_shown_ = true;
    const auto minutes =
        std::chrono::duration_cast<std::chrono::minutes>(Clock::now() - started_).count();
    const std::string line =
        words(msg("build.progress", {{"done", std::to_string(done)},
                                     {"total", std::to_string(total)},
                                     {"percent", std::to_string(done * 100 / total)},
                                     {"minutes", std::to_string(minutes)}}));
    write_to(Stream::error, is_terminal_ ? "\r" + line + "\033[K" : line + "\n");
  }

  void end() {
    if (std::exchange(is_shown_, false) && is_terminal_) write_to(Stream::error, "\n");
  }

 private:
  bool is_terminal_ = can_redraw(Stream::error);
  Clock::time_point started_ = Clock::now();
  bool is_shown_ = false;
  size_t tenth_ = 0;
};

}  // namespace

building::Watcher build_watcher(bool is_verbose) {
  if (is_verbose)
    return {[](size_t, size_t) {}, [](std::string_view bytes) { write_to(Stream::error, bytes); },
            [] {}};
  const auto meter = std::make_shared<Meter>();
  return {[meter](size_t done, size_t total) { meter->show(done, total); }, [](std::string_view) {},
          [meter] { meter->end(); }};
}

}  // namespace accelup::cli
