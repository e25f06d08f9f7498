#include "checks/bench/bench.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cli/changing.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "report/bench.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::optional<Error> ask_to_share(const Options& options, const std::vector<Message>& reasons) {
  if (!options.has_consent && !is_terminal(Stream::input)) {
    return Error{msg("bench.busy_no_terminal").because(reasons.front()), msg("bench.busy_hint")};
  }
  Page page(false);
  for (const Message& reason : reasons) page.add(reason).end_line();
  write_to(Stream::error, page.add(msg("bench.busy_effect")).end_line().text());
  if (options.has_consent) return std::nullopt;
  if (is_agreed()) return std::nullopt;
  return Error{msg("bench.busy_refused")};
}

/// On standard error. A burn's lines stay, since they are all that is left if the machine dies.
class Progress {
 public:
  explicit Progress(const Options& options)
      : can_redraw_(can_redraw(Stream::error)), burn_seconds_(options.burn_seconds.value_or(0)) {}

  void measuring(const ComputeDevice& device, const std::string& id) {
    if (!can_redraw_) return;
    clear();
    write_to(Stream::error, (device.id + " " + id).substr(0, terminal_width() - 1));
    has_line_ = true;
  }

  void burning(const std::vector<bench::DeviceResults>& devices) {
    if (Clock::now() < next_lines_) return;
    const std::string lines = text::burn_progress(devices, burn_seconds_);
    if (lines.empty()) return;
    write_to(Stream::error, lines);
    next_lines_ = Clock::now() + in_milliseconds(std::clamp(burn_seconds_ / 20, 0.9, 9.9));
  }

  void clear() {
    if (std::exchange(has_line_, false)) write_to(Stream::error, "\r\033[K");
  }

 private:
  bool can_redraw_;
  double burn_seconds_;
  bool has_line_ = false;
  Clock::time_point next_lines_;
};

}  // namespace

Result<Answer> run_bench(const Options& options, text::Style style) {
  auto host = open_host(std::nullopt);
  if (!host) return host.error();
  if (auto error = enter_environment(options, *host)) return *error;
  bench::Request request{
      .words = options.words, .ordinals = options.devices, .focus = options.focus};
  if (options.timeout_seconds) request.step_limit = in_milliseconds(*options.timeout_seconds);
  if (options.burn_seconds) request.burn = in_milliseconds(*options.burn_seconds);
  host->worker_limit = std::min(host->worker_limit, request.step_limit);

  Progress progress(options);
  const auto results =
      bench::run(*host, request,
                 {.on_busy = [&](auto& reasons) { return ask_to_share(options, reasons); },
                  .on_measuring = [&](auto& device, auto& id) { progress.measuring(device, id); },
                  .on_burning = [&](auto& devices) { progress.burning(devices); }});
  progress.clear();
  if (!results) return results.error();
  return Answer{options.wants_json ? json::bench(*results) : text::bench(*results, style),
                bench::is_fine(*results)};
}

}  // namespace accelup::cli
