#include "host/programs.hpp"

#include <array>
#include <thread>

#include "base/path.hpp"
#include "host/streaming.hpp"
#include "host/windows/child.hpp"

namespace accelup {
namespace {

using namespace std::chrono_literals;

Error cannot_start(const std::string& program, const std::string& reason) {
  return {msg("tool.cannot_start", {{"program", program}, {"reason", reason}})};
}

win32::Launch on_our_streams(const std::string& program, const Command& command) {
  return {.program = program,
          .words = command.words,
          .variables = command.variables,
          .folder = command.folder,
          .input = ::GetStdHandle(STD_INPUT_HANDLE),
          .output = ::GetStdHandle(STD_OUTPUT_HANDLE),
          .errors = ::GetStdHandle(STD_ERROR_HANDLE)};
}

}  // namespace

Result<Finished> run_program(const Command& command) {
  const std::string& program = command.words.front();
  win32::Pipe output = win32::open_pipe();
  win32::Pipe errors = win32::open_pipe();
  win32::Launch launch = on_our_streams(program, command);
  const win32::Handle input =
      command.input_file ? win32::open_shared(*command.input_file, GENERIC_READ) : win32::Handle();
  if (command.limit) launch.input = input.get();
  if (!command.is_shown) launch.errors = errors.writing.get();
  launch.output = command.is_shown ? launch.errors : output.writing.get();
  const auto child = win32::Child::start(std::move(launch));
  if (!child) return cannot_start(program, child.error());
  output.writing.close();
  errors.writing.close();
  const auto inbox = std::make_shared<win32::Inbox>(2);
  inbox->drain(std::move(output.reading), 0, command.most_bytes);
  inbox->drain(std::move(errors.reading), 1, command.most_bytes);

  const auto status = child->wait(command.limit);
  // What it left running, such as the compiler's server, would hold the pipes open.
  child->kill();
  std::unique_lock lock(inbox->mutex);
  auto& streams = inbox->streams;
  inbox->changed.wait_for(lock, 5s, [&] { return !streams[0].is_open && !streams[1].is_open; });
  return Finished{.is_success = status == 0U,
                  .output = as_utf8(streams[0].text),
                  .errors = as_utf8(streams[1].text),
                  .has_timed_out = !status,
                  .signal = win32::crash_of(status.value_or(0))};
}

Result<Finished> stream_program(const Command& command, const ByteListener& listener) {
  const std::string& program = command.words.front();
  win32::Pipe output = win32::open_pipe();
  win32::Launch launch = on_our_streams(program, command);
  launch.output = launch.errors = output.writing.get();
  const auto child = win32::Child::start(std::move(launch));
  if (!child) return cannot_start(program, child.error());
  output.writing.close();
  std::optional<DWORD> status;
  {
    // Ending what the program left running closes the pipe, and so ends the reading.
    const std::jthread waiter([&] {
      status = child->wait(std::nullopt);
      child->kill();
    });
    const win32::Handle pipe = std::move(output.reading);
    std::array<char, 65536> block{};
    DWORD count = 0;
    while (::ReadFile(pipe.get(), block.data(), block.size(), &count, nullptr) != FALSE) {
      if (!listener({block.data(), count})) break;
    }
  }
  return Finished{.is_success = status == 0U, .signal = win32::crash_of(status.value_or(0))};
}

// Windows cannot replace a process, so this one stays to pass the status on.
size_t most_programs_at_once() { return 1024; }

std::string own_program() {
  return path::portable(win32::narrow(win32::filled_by(
      [](wchar_t* text, DWORD size) { return ::GetModuleFileNameW(nullptr, text, size); })));
}

Error become_program(const std::string& program, const Command& command) {
  win32::Launch launch = on_our_streams(program, command);
  launch.ends_with_us = false;
  const auto child = win32::Child::start(std::move(launch));
  if (!child) return cannot_start(program, child.error());
  // Ctrl-C is the command's to answer.
  ::SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
  ::ExitProcess(child->wait(std::nullopt).value_or(1));
}

}  // namespace accelup
