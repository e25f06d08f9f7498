#include "host/terminal.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/text.hpp"
#include "host/keys.hpp"
#include "host/locale.hpp"
#include "host/system.hpp"

namespace accelup {
namespace {

constexpr std::array fatal_signals{SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
                                   SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
                                   SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

// What the signal handlers share with the rest.
termios former_modes;
std::array<int, 2> alarm_pipe{-1, -1};
volatile std::sig_atomic_t is_taken = 0;
volatile std::sig_atomic_t was_resumed = 0;
volatile std::sig_atomic_t is_stale = 0;
std::array<char, 65536> spare_stack;  // For a crash that used up the real one.
std::vector<int> caught_signals;

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count >= 0) {
      text.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

/// Holds a signal back, or lets it through, while it lives.
class Masked {
 public:
  Masked(int how, int number) {
    sigset_t one;
    ::sigemptyset(&one);
    ::sigaddset(&one, number);
    ::pthread_sigmask(how, &one, &former_);
  }
  Masked(const Masked&) = delete;
  Masked& operator=(const Masked&) = delete;
  ~Masked() { ::pthread_sigmask(SIG_SETMASK, &former_, nullptr); }

 private:
  sigset_t former_{};
};

void take() {
  // In the background this waits to be brought back, so the modes read next are not a shell's own.
  ::tcdrain(STDOUT_FILENO);
  if (is_taken == 0) ::tcgetattr(STDOUT_FILENO, &former_modes);
  is_taken = 1;
  termios modes = former_modes;
  modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  ::tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
  write_all(STDOUT_FILENO, Terminal::entering);
}

void give_back() {
  if (is_taken == 0) return;
  const Masked even_in_background(SIG_BLOCK, SIGTTOU);
  ::tcsetattr(STDOUT_FILENO, TCSANOW, &former_modes);
  write_all(STDOUT_FILENO, Terminal::leaving);
  is_taken = 0;
}

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  ::sigfillset(&action.sa_mask);
  ::sigaction(number, &action, nullptr);
}

void act_by_default(int number) {
  handle(number, SIG_DFL);
  const Masked at_once(SIG_UNBLOCK, number);
  (void)::raise(number);
}

void on_fatal_signal(int number) {
  give_back();
  act_by_default(number);
}

void on_change(int number) {
  const int former_error = errno;
  if (number == SIGTSTP) {
    give_back();
    act_by_default(SIGTSTP);
    handle(SIGTSTP, on_change);
  }
  if (number != SIGWINCH) was_resumed = 1;
  is_stale = 1;
  [[maybe_unused]] const ssize_t written = ::write(alarm_pipe[1], "!", 1);
  errno = former_error;
}

/// A signal that accelup was told to ignore, as by nohup, stays ignored.
void catch_signal(int number, void (*handler)(int)) {
  struct sigaction former{};
  if (::sigaction(number, nullptr, &former) != 0 || former.sa_handler != SIG_DFL) return;
  handle(number, handler);
  caught_signals.push_back(number);
}

}  // namespace

bool Terminal::is_available() { return can_redraw(Stream::output); }

bool Terminal::has_unicode() {
  // The kernel's console has few of the block characters.
  return current_variables()["TERM"] != "linux" &&
         contains_any(to_lower(character_locale()), {"utf-8", "utf8"});
}

Terminal::Size Terminal::size() {
  winsize window{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0 ||
      window.ws_row == 0) {
    return {};
  }
  return {window.ws_col, window.ws_row};
}

Terminal::Terminal() {
  if (::pipe2(alarm_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0) alarm_pipe = {-1, -1};
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  for (const int number : fatal_signals) catch_signal(number, on_fatal_signal);
  for (const int number : {SIGTSTP, SIGCONT, SIGWINCH}) catch_signal(number, on_change);
  // The first drawing takes the terminal.
  was_resumed = 1;
  is_stale = 1;
}

Terminal::~Terminal() {
  const Masked uninterrupted(SIG_BLOCK, SIGTSTP);
  give_back();
  for (const int number : caught_signals) handle(number, SIG_DFL);
  caught_signals.clear();
  for (const int end : alarm_pipe) ::close(end);
}

bool Terminal::needs_drawing() { return is_stale != 0; }

void Terminal::draw(std::vector<std::string> lines) {
  // Suspended half way, it would draw the other half on the shell's screen.
  const Masked uninterrupted(SIG_BLOCK, SIGTSTP);
  const std::string text = changes_to(std::move(lines), is_stale != 0);
  is_stale = 0;
  if (was_resumed != 0) {
    was_resumed = 0;
    take();
  }
  is_gone_ |= !write_all(STDOUT_FILENO, encoded_for(Stream::output, text));
}

std::vector<std::string> Terminal::wait(std::chrono::steady_clock::time_point deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  std::array<pollfd, 3> sources{{{is_terminal(Stream::input) ? STDIN_FILENO : -1, POLLIN, 0},
                                 {alarm_pipe[0], POLLIN, 0},
                                 {STDOUT_FILENO, 0, 0}}};
  const auto patience = static_cast<int>(std::clamp<int64_t>(left.count(), 0, 60'000));
  if (::poll(sources.data(), sources.size(), patience) <= 0) return {};
  is_gone_ |= sources[2].revents != 0;
  std::array<char, 256> block{};
  if (sources[1].revents != 0 && ::read(alarm_pipe[0], block.data(), block.size()) > 0) return {};
  if (sources[0].revents == 0 || was_resumed != 0) return {};
  const ssize_t count = ::read(STDIN_FILENO, block.data(), block.size());
  if (count > 0) unread_.append(block.data(), static_cast<size_t>(count));
  is_gone_ |= count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  return take_keys(unread_);
}

}  // namespace accelup
