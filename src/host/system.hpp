#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/file_system.hpp"

// What the operating system knows about accelup's own process.
namespace accelup {

using Variables = std::map<std::string, std::string>;

struct User {
  uint32_t id = 0;
  std::vector<uint32_t> groups;
};

/// The processor, as far as it steers the loader's choice of folder.
struct Processor {
  std::string architecture;               ///< `x86_64`, `aarch64`.
  std::string platform;                   ///< What glibc puts for `$PLATFORM`.
  std::vector<std::string> levels;        ///< `glibc-hwcaps` folders that it supports, best first.
  std::vector<std::string> capabilities;  ///< Those that glibc before 2.37 searched, likewise.
};

/// Whether this executable is the one for Windows.
bool runs_on_windows();
/// The command line in UTF-8, without the program's own name.
std::vector<std::string> current_arguments(int count, char** words);
/// Keeps a window that was opened for this process alone, as by a double click, until Enter.
void keep_own_window_open(std::string_view prompt);

/// On Windows their names are in capitals, and their values as they are, with backslashes.
Variables current_variables();
std::string current_folder();
User current_user();
Processor current_processor();
/// The cores that this process may run on.
size_t usable_cores();

enum class Stream : uint8_t { input, output, error };
bool is_terminal(Stream stream);
/// Whether it is a terminal that knows colours and can take a line back.
bool can_redraw(Stream stream);
/// The columns of the terminal on standard error.
size_t terminal_width();
/// Whether all of it was written.
bool write_to(Stream stream, std::string_view text);

/// Reads what the user names as input: a file, a pipe, or `-` for standard input.
/// A FIFO that nobody writes to reads as empty instead of blocking.
IoResult<std::string> read_input(const std::string& name, size_t limit);

/// Text in GBK, as Chinese Windows saves it, in UTF-8. Nothing if it is not GBK.
std::optional<std::string> utf8_from_gbk(std::string_view bytes);

/// One line of standard input.
std::string read_typed_line();

/// Text in any encoding that people save it in, as UTF-8.
std::string as_utf8(std::string bytes);

/// The 32 bytes of a file's SHA-256 digest.
std::string sha256(std::string_view bytes);

}  // namespace accelup
