#include "host/linux/interruption.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

namespace accelup {
namespace {

std::mutex mutex;
std::list<std::function<void()>> clean_ups;
std::array<int, 2> alarm_pipe{-1, -1};

void pass_on(int number) {
  const int former_error = errno;
  [[maybe_unused]] const ssize_t written = ::write(alarm_pipe[1], &number, sizeof number);
  errno = former_error;
}

void await_signal() {
  int number = 0;
  while (::read(alarm_pipe[0], &number, sizeof number) != sizeof number) continue;
  // Never released, so that no other thread goes on to report what was cut short.
  mutex.lock();
  for (const auto& clean_up : clean_ups) clean_up();
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
  // The first process of a container is not ended by a signal that it has no handler for.
  ::_exit(128 + number);
}

void start_listening() {
  if (::pipe2(alarm_pipe.data(), O_CLOEXEC) != 0) return;
  std::thread(await_signal).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that accelup was told to ignore, as by nohup, stays ignored.
    if (std::signal(number, pass_on) == SIG_IGN) (void)std::signal(number, SIG_IGN);
  }
}

}  // namespace

OnInterruption::OnInterruption(std::function<void()> clean_up) {
  const std::scoped_lock lock(mutex);
  if (alarm_pipe[0] < 0) start_listening();
  place_ = clean_ups.insert(clean_ups.begin(), std::move(clean_up));
}

OnInterruption::~OnInterruption() {
  const std::scoped_lock lock(mutex);
  clean_ups.erase(place_);
}

}  // namespace accelup
