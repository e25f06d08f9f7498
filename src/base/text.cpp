#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>

#include "base/path.hpp"

namespace accelup {

bool is_one_of(std::string_view text, Words choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return contains(text, part); });
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const size_t start = text.find_first_not_of(characters);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(characters) - start + 1);
}

std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

std::string_view after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

std::string_view after_in_binary(std::string_view bytes, std::string_view mark) {
  const std::boyer_moore_horspool_searcher search(mark.begin(), mark.end());
  return {search(bytes.begin(), bytes.end()).second, bytes.end()};
}

std::vector<std::string_view> split_keeping_empty(std::string_view text,
                                                  std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    // `find` is vectorised and `find_first_of` is not.
    const size_t end =
        separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  auto pieces = split_keeping_empty(text, separators);
  std::erase(pieces, std::string_view());
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string joined;
  for (size_t index = 0; index < pieces.size(); ++index) {
    if (index > 0) joined += separator;
    joined += pieces[index];
  }
  return joined;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = text.find(from); !from.empty() && at != std::string_view::npos;
       at = text.find(from)) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  text = trim(text);
  if (base == 16 && text.starts_with("0x")) text.remove_prefix(2);
  uint64_t number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number, base);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

std::optional<std::string> value_of(std::string_view text, std::string_view key, char separator) {
  for (const std::string_view line : lines_of(text)) {
    const size_t at = line.find(separator);
    if (at != std::string_view::npos && trim(line.substr(0, at)) == key) {
      return std::string(trim(line.substr(at + 1), " \t\"'"));
    }
  }
  return std::nullopt;
}

std::optional<std::string> macro_of(std::string_view header, std::string_view name) {
  for (auto rest = after(header, "define"); !rest.empty(); rest = after(rest, "define")) {
    const auto words = split(before(rest, "\n"), " \t\r");
    if (words.size() >= 2 && words[0] == name) return std::string(trim(words[1], "\""));
  }
  return std::nullopt;
}

std::string shell_quoted(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return is_alphanumeric(c) || std::string_view("_-+=:,./@%").find(c) != std::string_view::npos;
  });
  return plain ? std::string(word) : "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(shell_quoted(word));
  return join(quoted, " ");
}

std::string powershell_quoted(std::string_view word) {
  // A bare word that starts with a dash is cut at its first dot or colon.
  const std::string_view plain = word.starts_with('-') ? "-_=" : "-_=./:\\+";
  const auto is_plain = [&](char c) { return is_alphanumeric(c) || contains(plain, {&c, 1}); };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted(word);
  // PowerShell takes the typographic single quotes for the plain one.
  for (const std::string mark :
       {"'", "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9A", "\xE2\x80\x9B"}) {
    quoted = replace_all(quoted, mark, mark + mark);
  }
  return "'" + quoted + "'";
}

std::string powershell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back(powershell_quoted(path::native(word)));
  const std::string line = join(quoted, " ");
  return line.starts_with('\'') ? "& " + line : line;
}

std::string size_text(uint64_t bytes) {
  if (bytes < 1000) return std::to_string(bytes) + " B";
  uint64_t unit = 1000;
  std::string_view prefixes = "kMGT";
  while (prefixes.size() > 1 && bytes / unit >= 1000) {
    unit *= 1000;
    prefixes.remove_prefix(1);
  }
  std::string text = std::to_string(bytes / unit);
  if (text.size() == 1) text += "." + std::to_string(bytes % unit * 10 / unit);
  return text + " " + prefixes.front() + "B";
}

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> earlier(right.size() + 1);
  std::vector<size_t> above(right.size() + 1);
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t down = 1; down <= left.size(); ++down) {
    std::swap(earlier, above);
    std::swap(above, row);
    row[0] = down;
    for (size_t at = 1; at <= right.size(); ++at) {
      const size_t change = left[down - 1] == right[at - 1] ? 0 : 1;
      row[at] = std::min({above[at] + 1, row[at - 1] + 1, above[at - 1] + change});
      if (down > 1 && at > 1 && left[down - 1] == right[at - 2] &&
          left[down - 2] == right[at - 1]) {
        row[at] = std::min(row[at], earlier[at - 2] + 1);
      }
    }
  }
  return row.back();
}

std::optional<std::string> nearest_name(std::string_view typed,
                                        const std::vector<std::string>& names) {
  constexpr size_t typing_error = 2;
  // A name that was cut short beats another that is as near.
  const auto remoteness = [word = typed.substr(0, 100)](const std::string& name) {
    return std::pair(edit_distance(word, name), !name.starts_with(word));
  };
  const auto nearest = std::ranges::min_element(names, {}, remoteness);
  if (nearest == names.end() ||
      remoteness(*nearest).first > std::min(typing_error, (typed.size() + 1) / 2))
    return std::nullopt;
  return *nearest;
}

bool is_sha256(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string in_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char c : bytes) {
    const unsigned byte = static_cast<unsigned char>(c);
    text += {digits[byte >> 4U], digits[byte & 15U]};
  }
  return text;
}

bool is_nested_deeper_than(std::string_view json, size_t limit) {
  size_t depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < json.size() && depth <= limit; ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && depth > 0) --depth;
  }
  return depth > limit;
}

}  // namespace accelup
