#include "host/programs.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "host/disk.hpp"
#include "host/linux/argument_list.hpp"
#include "host/linux/descriptor.hpp"
#include "host/linux/interruption.hpp"
#include "host/linux/waiting.hpp"
#include "host/streaming.hpp"

namespace accelup {
namespace {

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

Pipe open_pipe() {
  std::array<int, 2> ends{-1, -1};
  [[maybe_unused]] const int status = ::pipe2(ends.data(), O_CLOEXEC);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Error cannot_start(const std::string& program, int code) {
  return {msg("tool.cannot_start",
              {{"program", program}, {"reason", std::generic_category().message(code)}})};
}

void collect(const Pipe& output, const Pipe& errors, const Command& command, Finished& finished) {
  using Clock = std::chrono::steady_clock;
  auto deadline = Clock::now() + command.limit.value_or(std::chrono::seconds(0));
  std::array<pollfd, 2> open{
      {{output.reading.number(), POLLIN, 0}, {errors.reading.number(), POLLIN, 0}}};
  const std::array<std::string*, 2> texts{&finished.output, &finished.errors};
  while (open[0].fd >= 0 || open[1].fd >= 0) {
    int wait = -1;
    if (command.limit) {
      const auto left = deadline - Clock::now();
      wait = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
      finished.has_timed_out = wait <= 0;
      if (finished.has_timed_out) return;
    }
    if (::poll(open.data(), open.size(), wait) < 0) continue;
    for (size_t index = 0; index < open.size(); ++index) {
      if (open[index].revents == 0) continue;
      std::array<char, 16384> block{};
      const ssize_t count = ::read(open[index].fd, block.data(), block.size());
      if (count <= 0) {
        open[index].fd = -1;
      } else if (texts[index]->size() < command.most_bytes) {
        const size_t seen =
            texts[index]->size() - std::min(texts[index]->size(), command.last_words.size());
        texts[index]->append(block.data(), static_cast<size_t>(count));
        if (!command.last_words.empty() &&
            texts[index]->find(command.last_words, seen) != std::string::npos) {
          deadline = std::min(deadline, Clock::now() + std::chrono::milliseconds(500));
        }
      } else {
        finished.has_printed_too_much = true;
        if (command.limit) return;
      }
    }
  }
}

/// Whether it has ended. It is left to be waited for.
bool has_ended(pid_t child) {
  siginfo_t ending{};
  ::waitid(P_PID, static_cast<id_t>(child), &ending, WEXITED | WNOHANG | WNOWAIT);
  return ending.si_pid == child;
}

void relay(const Pipe& output, pid_t child, const ByteListener& listener) {
  constexpr int patience_ms = 200;
  // More than a pipe holds, so what comes after that is not the child's own.
  size_t blocks_left = 64;
  pollfd pipe{output.reading.number(), POLLIN, 0};
  std::array<char, 65536> block{};
  while (blocks_left > 0) {
    const bool is_over = has_ended(child);
    if (is_over) --blocks_left;
    if (::poll(&pipe, 1, is_over ? 0 : patience_ms) <= 0) {
      if (is_over) return;
      continue;
    }
    const ssize_t count = ::read(pipe.fd, block.data(), block.size());
    if (count <= 0 || !listener({block.data(), static_cast<size_t>(count)})) return;
  }
}

/// In the child: a group of its own, no terminal for input and no core file.
bool isolate(const Command& command) {
  ::setpgid(0, 0);
  const int input =
      ::open(command.input_file ? command.input_file->c_str() : "/dev/null", O_RDONLY | O_CLOEXEC);
  if (input < 0 && command.input_file) return false;
  if (input >= 0) ::dup2(input, STDIN_FILENO);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  return true;
}

/// Ends a child that has a group of its own, with all that it started.
void stop(pid_t child, const Command& command, std::chrono::milliseconds patience) {
  bool is_over = false;
  if (command.is_asked_first) {
    ::kill(child, SIGTERM);
    is_over = wait_for(child, patience).has_value();
  }
  ::kill(-child, SIGKILL);
  if (!is_over) wait_for(child, patience);
}

Result<Finished> run(const Command& command, const ByteListener& listener) {
  const std::string& program = command.words.front();
  const ArgumentList arguments(command.words);
  const ArgumentList environment(command.variables);
  Pipe output = open_pipe();
  Pipe errors = open_pipe();
  Pipe verdict = open_pipe();
  if (!output.reading || !errors.reading || !verdict.reading) return cannot_start(program, errno);
  const pid_t child = ::fork();
  if (child < 0) return cannot_start(program, errno);
  if (child == 0) {
    // Left behind by `kill -9`, it would write into the folder that the next try uses.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(command.is_shown ? STDERR_FILENO : output.writing.number(), STDOUT_FILENO);
    if (!command.is_shown) ::dup2((listener ? output : errors).writing.number(), STDERR_FILENO);
    if ((!command.limit || isolate(command)) &&
        (!command.folder || ::chdir(command.folder->c_str()) == 0)) {
      ::execve(program.c_str(), arguments.data(), environment.data());
    }
    const int code = errno;
    ::_exit(::write(verdict.writing.number(), &code, sizeof code) < 0 ? 126 : 127);
  }
  // In a group of its own it does not get the terminal's signals.
  std::optional<OnInterruption> stopper;
  if (command.limit) {
    stopper.emplace([&] { stop(child, command, std::chrono::milliseconds(200)); });
  }
  for (Pipe* pipe : {&output, &errors, &verdict}) pipe->writing.close();
  int code = 0;
  const bool has_started = ::read(verdict.reading.number(), &code, sizeof code) <= 0;
  Finished finished;
  if (listener) {
    relay(output, child, listener);
    output.reading.close();
  } else {
    collect(output, errors, command, finished);
  }
  std::optional<int> status;
  if (command.limit) {
    // One that closed its output may still hang, as while a driver cleans up.
    if (!finished.has_timed_out && !finished.has_printed_too_much) {
      status = wait_for(child, *command.limit);
      finished.has_timed_out = !status;
    }
    if (status) {
      ::kill(-child, SIGKILL);
    } else {
      stop(child, command, std::chrono::seconds(1));
    }
  } else {
    while (::waitpid(child, &status.emplace(-1), 0) < 0 && errno == EINTR) continue;
  }
  if (!has_started) return cannot_start(program, code);
  finished.is_success = status == 0;
  if (status && WIFSIGNALED(*status)) finished.signal = ::strsignal(WTERMSIG(*status));
  return finished;
}

}  // namespace

Result<Finished> run_program(const Command& command) { return run(command, nullptr); }

Result<Finished> stream_program(const Command& command, const ByteListener& listener) {
  return run(command, listener);
}

size_t most_programs_at_once() {
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return std::clamp<rlim_t>(descriptors.rlim_cur / 8, 3, 1026) - 2;
}

std::string own_program() { return disk::files().read_link("/proc/self/exe").value_or(""); }

Error become_program(const std::string& program, const Command& command) {
  // `execvpe` also runs a script that has no first line to say how.
  ::execvpe(program.c_str(), ArgumentList(command.words).data(),
            ArgumentList(command.variables).data());
  return cannot_start(program, errno);
}

}  // namespace accelup
