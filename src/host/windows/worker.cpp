// The parent's side of a worker.
#include "host/worker.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "host/programs.hpp"
#include "host/windows/child.hpp"
#include "host/windows/worker_channel.hpp"

namespace accelup {
namespace {

using namespace std::chrono_literals;

enum Source : uint8_t { reports, prints, source_count };

}  // namespace

struct Worker::State {
  std::optional<win32::Child> child;
  win32::Handle orders;
  std::shared_ptr<win32::Inbox> inbox = std::make_shared<win32::Inbox>(source_count);
  WorkerEnd end = WorkerEnd::not_started;
  std::string printed;
  std::string cause_of_death;
};

Worker::Worker(const std::string& job, const Variables& variables)
    : state_(std::make_unique<State>()) {
  win32::Pipe orders = win32::open_pipe();
  win32::Pipe reported = win32::open_pipe();
  win32::Pipe printed = win32::open_pipe();
  auto child = win32::Child::start({.program = own_program(),
                                    .words = {"accelup", std::string(worker_argument), job},
                                    .variables = variables,
                                    .input = orders.reading.get(),
                                    .output = printed.writing.get(),
                                    .errors = printed.writing.get(),
                                    .extra = {{worker_channel, reported.writing.get()}}});
  if (!child) return;
  state_->child = std::move(*child);
  state_->orders = std::move(orders.writing);
  state_->inbox->drain(std::move(reported.reading), reports, worker_report_limit * 16);
  state_->inbox->drain(std::move(printed.reading), prints, worker_printed_limit);
  state_->end = WorkerEnd::timed_out;
}

Worker::Worker(Worker&& other) noexcept = default;
Worker::~Worker() = default;

void Worker::send(std::string_view line) {
  win32::write_all(state_->orders.get(), replace_all(line, "\n", " ") + "\n");
}

std::optional<std::string> Worker::next_line(Deadline deadline) {
  State& state = *state_;
  if (state.end != WorkerEnd::timed_out) return std::nullopt;
  win32::Inbox& inbox = *state.inbox;
  std::string& unread = inbox.streams[reports].text;
  std::unique_lock lock(inbox.mutex);
  const bool has_news = inbox.changed.wait_until(
      lock, deadline, [&] { return contains(unread, "\n") || !inbox.streams[reports].is_open; });
  if (has_news && !contains(unread, "\n")) {
    inbox.changed.wait_for(lock, 1s, [&] { return !inbox.streams[prints].is_open; });
    const DWORD status = state.child.value().wait(2s).value_or(1);
    state.cause_of_death = win32::crash_of(status).value_or("exit " + std::to_string(status));
    state.end = WorkerEnd::crashed;
  }
  state.printed = inbox.streams[prints].text;
  if (!contains(unread, "\n")) return std::nullopt;
  std::string line(before(unread, "\n"));
  unread.erase(0, line.size() + 1);
  if (line != worker_last_line) return line;
  state.end = WorkerEnd::finished;
  return std::nullopt;
}

WorkerEnd Worker::end() const { return state_->end; }
const std::string& Worker::cause_of_death() const { return state_->cause_of_death; }
const std::string& Worker::printed() const { return state_->printed; }

void Worker::stop(std::chrono::milliseconds patience) {
  if (!state_->child) return;
  state_->child->kill();
  [[maybe_unused]] const auto status = state_->child->wait(patience);
}

}  // namespace accelup
