#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace accelup {

// These ignore the locale: the files that accelup reads are ASCII where it matters.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_alphanumeric(char c) { return is_digit(c) || is_letter(c); }
constexpr bool is_name_character(char c) { return is_alphanumeric(c) || c == '_'; }

using Words = std::initializer_list<std::string_view>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool is_one_of(std::string_view text, Words choices);
bool starts_with_any(std::string_view text, Words prefixes);
bool contains_any(std::string_view text, Words parts);

std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
/// The text before the first `mark`, or all of it.
std::string_view before(std::string_view text, std::string_view mark);
/// The text after the first `mark`, or nothing.
std::string_view after(std::string_view text, std::string_view mark);
/// Like `after`, but several times faster over megabytes of binary data.
std::string_view after_in_binary(std::string_view bytes, std::string_view mark);

/// Splits at each of the `separators`, keeping empty pieces.
std::vector<std::string_view> split_keeping_empty(std::string_view text,
                                                  std::string_view separators);
/// Splits at each of the `separators`, dropping empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// The lines that are not empty, whichever way they end.
inline std::vector<std::string_view> lines_of(std::string_view text) { return split(text, "\r\n"); }
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// A whole text as a number; base 16 allows `0x`.
std::optional<uint64_t> parse_number(std::string_view text, int base = 10);

/// The value on the first line of the form `key SEPARATOR value`, without quotes.
std::optional<std::string> value_of(std::string_view text, std::string_view key, char separator);
/// The value of `#define NAME value` in a C header, without quotes.
std::optional<std::string> macro_of(std::string_view header, std::string_view name);

/// Quotes a word for a POSIX shell, if it needs that.
std::string shell_quoted(std::string_view word);

/// Words as one line for a POSIX shell.
std::string shell_line(const std::vector<std::string>& words);

/// Quotes a word for PowerShell, if it needs that.
std::string powershell_quoted(std::string_view word);
/// Words as one line for PowerShell, with Windows paths in their native form.
std::string powershell_line(const std::vector<std::string>& words);

/// A size as people read it, in powers of 1000: `812 kB`, `1.4 GB`.
std::string size_text(uint64_t bytes);

/// The number of single-character edits between two texts, for suggesting a near miss.
/// Swapping two neighbours is one.
size_t edit_distance(std::string_view left, std::string_view right);

/// The name that was likeliest meant, if one is only a slip of the keys away.
std::optional<std::string> nearest_name(std::string_view typed,
                                        const std::vector<std::string>& names);

/// As 64 digits in lower case.
bool is_sha256(std::string_view text);
std::string in_hex(std::string_view bytes);

/// Asked of JSON before it is parsed, because freeing a very deep tree would exhaust the stack.
bool is_nested_deeper_than(std::string_view json, size_t limit);

}  // namespace accelup
