#include "probe/shell_files.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

constexpr size_t file_limit = 200;
constexpr size_t file_size_limit = size_t{1} << 20U;
constexpr size_t value_limit = 16384;

using Command = std::vector<std::string_view>;

/// Splits a line into commands and words, keeping quotes, and dropping any comment.
std::vector<Command> commands_in(std::string_view line) {
  std::vector<Command> commands(1);
  char quote = 0;
  size_t start = 0;
  for (size_t at = 0; at <= line.size(); ++at) {
    const char c = at < line.size() ? line[at] : ';';
    if (quote != 0 && at < line.size()) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '#' && at == start) {
      break;
    } else if (std::string_view(" \t\r;&|").find(c) != std::string_view::npos) {
      if (at > start) commands.back().push_back(line.substr(start, at - start));
      if (c == ';' || c == '&' || c == '|') commands.emplace_back();
      start = at + 1;
    }
  }
  return commands;
}

size_t name_length(std::string_view text) {
  return static_cast<size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
}

/// The length of `{...}` at the start of a text, with what is nested in it.
size_t braced_length(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  return text.size();
}

}  // namespace

ShellReader::ShellReader(const Host& host, std::vector<std::string> watched)
    : host_(host), watched_(std::move(watched)), known_(host.variables) {}

void ShellReader::read_file(const std::string& file) {
  if (read_.size() >= file_limit || !host_.files->is_file(file) || !read_.insert(file).second)
    return;
  const std::string text = host_.files->text(file, file_size_limit);
  Origin place{.file = file};
  std::string continued;
  uint32_t number = 0;
  for (std::string_view line : split_keeping_empty(text, "\n")) {
    ++number;
    if (continued.empty()) place.line = number;
    line = trim(line, "\r");
    const bool goes_on = line.ends_with('\\') && !trim(line).starts_with('#');
    continued += line.substr(0, line.size() - (goes_on ? 1 : 0));
    if (goes_on) continue;
    for (Command& command : commands_in(continued)) read_command(std::move(command), place);
    continued.clear();
  }
}

void ShellReader::read_command(Command words, const Origin& place) {
  const auto is_filler = [](std::string_view word) {
    const bool is_case_pattern = word.ends_with(')') && !contains(word, "=");
    return word.starts_with('-') || is_case_pattern ||
           is_one_of(word, {"then", "else", "do", "{", "and", "export", "declare", "typeset"});
  };
  words.erase(words.begin(), std::ranges::find_if_not(words, is_filler));
  if (words.empty()) return;
  if (words.size() >= 2 && is_one_of(words[0], {"source", ".", "\\."})) {
    read_file(path::tidy(path::join(path::parent(place.file), expand(words[1], ""))));
  } else if (is_one_of(words[0], {"setenv", "set"})) {
    const auto name = std::find_if(words.begin() + 1, words.end(),
                                   [](auto word) { return !word.starts_with('-'); });
    if (name != words.end()) assign(*name, {name + 1, words.end()}, place);
  } else if (std::ranges::all_of(
                 words, [](auto word) { return contains(word, "=") || word.starts_with("LD_"); })) {
    // Before a command's name, an assignment would hold for that command alone.
    for (const std::string_view word : words) {
      if (contains(word, "=")) assign(trim(before(word, "="), "+"), {after(word, "=")}, place);
    }
  }
}

void ShellReader::assign(std::string_view name, const Command& values, const Origin& place) {
  std::vector<std::string> expanded;
  for (const std::string_view value : values) expanded.push_back(expand(value, name));
  const std::string whole = join(expanded, ":");
  if (!has(watched_, name)) {
    known_[std::string(name)] = whole;
    return;
  }
  Command entries{whole};
  if (name.starts_with("LD_")) entries = split(whole, name == "LD_PRELOAD" ? ": " : ":;");
  for (const std::string_view entry : entries) {
    origins_.push_back(
        {std::string(name), std::string(entry), place.file, place.line, std::nullopt});
  }
}

/// A variable's mention of itself expands to nothing, which leaves what the line adds.
std::string ShellReader::expand(std::string_view word, std::string_view own_name) const {
  const auto value_of_name = [&](std::string_view name) {
    const auto found = known_.find(std::string(name));
    return name == own_name || found == known_.end() ? std::string() : found->second;
  };
  std::string text;
  while (!word.empty() && text.size() < value_limit) {
    const char c = word.front();
    word.remove_prefix(1);
    if (c == '~' && (text.empty() || text.ends_with(':'))) {
      text += value_of_name("HOME");
    } else if (c == '$' && word.starts_with('{')) {
      const std::string_view inside = word.substr(1, braced_length(word) - 1);
      const std::string_view name = inside.substr(0, name_length(inside));
      const std::string_view operation = inside.substr(name.size());
      const std::string value = value_of_name(name);
      if (!operation.starts_with(":+"))
        text += value.empty() && operation.starts_with(":-") ? trim(operation, ":-}") : value;
      word.remove_prefix(braced_length(word));
    } else if (c == '$') {
      text += value_of_name(word.substr(0, name_length(word)));
      word.remove_prefix(name_length(word));
    } else if (c != '"' && c != '\'') {
      text += c;
    }
  }
  return text;
}

}  // namespace accelup
