#include "cli/progress_display.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "host/system.hpp"
#include "report/width.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

using transfer::Progress;

constexpr double rate_span = 5;
constexpr double slow_span = 20;
constexpr double slow_rate = 500'000;
constexpr double long_wait = 600;
constexpr double plain_line_interval = 15;
constexpr size_t most_bars = 8;
constexpr size_t widest_label = 28;
constexpr size_t figures_width = 46;
constexpr size_t widest_bar = 30;

bool is_downloading(const Progress& job) {
  return job.is_download && !job.is_done && job.received != job.size;
}

/// How far the stage that the job is in has come.
uint64_t position_of(const Progress& job) {
  return is_downloading(job) ? job.received : job.unpacked;
}

bool is_active(const Progress& job) { return !job.is_done && position_of(job) > 0; }

std::string clock_text(double seconds) {
  const auto whole = static_cast<uint64_t>(std::min(seconds, 359'999.0));
  const auto two_digits = [](uint64_t value) { return std::to_string(100 + value).substr(1); };
  const std::string minutes =
      whole < 3600 ? std::to_string(whole / 60)
                   : std::to_string(whole / 3600) + ":" + two_digits(whole / 60 % 60);
  return minutes + ":" + two_digits(whole % 60);
}

std::string fitted(std::string_view text, size_t columns) {
  return padded(cut_to_width(text, columns), columns);
}

std::string line_of(const Message& message) { return printable(words(message)) + "\n"; }

}  // namespace

void ProgressText::remember(const std::vector<Progress>& jobs, double seconds) {
  Sample now{seconds, {}};
  for (const Progress& job : jobs)
    now.positions.push_back(job.is_done ? job.received : position_of(job));
  for (size_t job = 0; job < jobs.size() && !samples_.empty(); ++job) {
    // Bytes from an earlier run, or a new stage, say nothing of the speed.
    const uint64_t last = samples_.back().positions[job];
    if (last != 0 && now.positions[job] >= last) continue;
    for (Sample& sample : samples_) sample.positions[job] = now.positions[job];
  }
  samples_.push_back(std::move(now));
  while (samples_.size() > 1 && seconds - samples_[1].seconds >= slow_span) {
    samples_.erase(samples_.begin());
  }
}

double ProgressText::rate_of(size_t job, double span) const {
  const Sample& now = samples_.back();
  const Sample& then = *std::ranges::find_if(
      samples_, [&](const Sample& sample) { return now.seconds - sample.seconds <= span; });
  if (now.seconds <= then.seconds) return 0;
  return static_cast<double>(now.positions[job] - then.positions[job]) /
         (now.seconds - then.seconds);
}

bool ProgressText::is_slow(const std::vector<Progress>& jobs) const {
  if (samples_.back().seconds - samples_.front().seconds < slow_span) return false;
  double rate = 0;
  double left = 0;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Progress& job = jobs[index];
    if (job.is_download) rate += rate_of(index, slow_span);
    if (is_downloading(job) && job.size > job.received) {
      left += static_cast<double>(*job.size - job.received);
    }
  }
  return rate < slow_rate && left > rate * long_wait;
}

std::string ProgressText::figures(const Progress& job, size_t index) const {
  const uint64_t position = position_of(job);
  const std::string done = size_text(position);
  const double rate = rate_of(index, rate_span);
  const std::string speed = size_text(static_cast<uint64_t>(rate));
  if (!job.size) return words(msg("progress.unsized", {{"done", done}, {"rate", speed}}));
  const std::string size = size_text(*job.size);
  if (rate < 1 || position > *job.size) {
    return words(msg("progress.waiting", {{"done", done}, {"size", size}}));
  }
  const std::string left = clock_text(static_cast<double>(*job.size - position) / rate);
  if (!is_downloading(job)) {
    return words(msg("progress.unpacking", {{"done", done}, {"size", size}, {"left", left}}));
  }
  return words(
      msg("progress.moving", {{"done", done}, {"size", size}, {"rate", speed}, {"left", left}}));
}

std::vector<std::string> ProgressText::bars(const std::vector<Progress>& jobs, size_t width) const {
  size_t label_width = 0;
  for (const Progress& job : jobs)
    label_width = std::max(label_width, display_width(printable(job.label)));
  label_width = std::min({label_width, widest_label, width / 4});
  const size_t taken = label_width + figures_width + 5;
  const size_t bar_width = width > taken + 4 ? std::min(width - taken, widest_bar) : 0;

  std::vector<std::string> lines;
  size_t waiting = 0;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Progress& job = jobs[index];
    if (job.is_done) continue;
    if (!is_active(job) || lines.size() == most_bars) {
      ++waiting;
      continue;
    }
    std::string line = fitted(printable(job.label), label_width) + " ";
    if (bar_width > 0) {
      const uint64_t filled = job.size > 0 ? position_of(job) * bar_width / *job.size : 0;
      line +=
          "[" + fitted(std::string(std::min<uint64_t>(filled, bar_width), '='), bar_width) + "] ";
    }
    lines.push_back(line + figures(job, index));
  }
  if (waiting > 0)
    lines.push_back(words(msg("progress.more", {{"count", std::to_string(waiting)}})));
  return lines;
}

std::string ProgressText::update(const std::vector<Progress>& jobs, double seconds,
                                 std::optional<size_t> width) {
  if (jobs.size() != is_announced_.size()) {
    samples_.clear();
    is_announced_.assign(jobs.size(), false);
  }
  remember(jobs, seconds);
  std::string text;
  if (lines_drawn_ > 0) text = "\r\033[" + std::to_string(lines_drawn_) + "A\033[J";
  lines_drawn_ = 0;
  for (size_t index = 0; index < jobs.size(); ++index) {
    const Progress& job = jobs[index];
    if (job.is_done && !is_announced_[index]) {
      text +=
          line_of(msg("progress.done", {{"label", job.label}, {"size", size_text(job.received)}}));
    }
    is_announced_[index] = job.is_done;
  }
  if (when_slow_ && is_slow(jobs)) text += line_of(*std::exchange(when_slow_, std::nullopt));
  if (width) {
    for (const std::string& bar : bars(jobs, *width)) {
      const std::string line = fitted(bar, std::max<size_t>(*width, 1) - 1);
      text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
      ++lines_drawn_;
    }
  } else if (seconds - last_plain_line_ >= plain_line_interval) {
    last_plain_line_ = seconds;
    for (size_t index = 0; index < jobs.size(); ++index) {
      if (!is_active(jobs[index])) continue;
      text += line_of(msg("progress.line", {{"label", jobs[index].label},
                                            {"figures", figures(jobs[index], index)}}));
    }
  }
  return text;
}

std::function<void(const std::vector<Progress>&)> progress_display(
    std::optional<Message> when_slow) {
  using Clock = std::chrono::steady_clock;
  const bool is_live = can_redraw(Stream::error);
  return [text = ProgressText(std::move(when_slow)), start = Clock::now(),
          is_live](const std::vector<Progress>& jobs) mutable {
    const std::chrono::duration<double> passed = Clock::now() - start;
    const auto width = is_live ? std::optional(terminal_width()) : std::nullopt;
    write_to(Stream::error, text.update(jobs, passed.count(), width));
  };
}

}  // namespace accelup::cli
