// From the words typed to a command and its options.
#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/flag_parser.hpp"
#include "cli/help.hpp"
#include "cli/language.hpp"
#include "machine/release.hpp"

namespace accelup::cli {
namespace {

/// Passes over options and their values.
template <class TakesValue>
Strings::iterator first_bare_word(Strings& arguments, Strings::iterator word,
                                  TakesValue takes_value) {
  while (word != arguments.end() && word->starts_with('-') && *word != "--") {
    word += takes_value(*word) && word + 1 != arguments.end() ? 2 : 1;
  }
  return word;
}

bool takes_value_in(const CommandForm& command, const std::string& name) {
  const Flag* flag = command.find(name);
  return flag != nullptr && flag->takes_value();
}

Error unknown_command(const Grammar& grammar, const std::string& word) {
  // What other tools call them.
  const std::map<std::string, std::string> habits{{"uninstall", "remove"},
                                                  {"rm", "remove"},
                                                  {"ls", "list"},
                                                  {"status", "doctor"},
                                                  {"check", "doctor"},
                                                  {"info", "doctor"},
                                                  {"activate", "env"},
                                                  {"version", "--version"},
                                                  {"update", "install --upgrade"},
                                                  {"upgrade", "install --upgrade"},
                                                  {"clean", "gc"},
                                                  {"exec", "run"},
                                                  {"add", "install"}};
  Strings names;
  for (const CommandForm& command : grammar) names.push_back(command.name);
  const auto meant = habits.contains(word) ? habits.at(word) : nearest_name(word, names);
  return {msg("usage.unknown_command", {{"name", word}}),
          meant ? msg("usage.did_you_mean", {{"name", *meant}}) : msg("usage.see_help")};
}

/// Takes the command's name out, from behind any options. Null if none is named.
Result<const CommandForm*> take_name(const Grammar& grammar, Strings& arguments) {
  const auto word = first_bare_word(arguments, arguments.begin(), [&](const std::string& name) {
    return std::ranges::any_of(grammar,
                               [&](auto& command) { return takes_value_in(command, name); });
  });
  if (word == arguments.end() || *word == "--" || contains_any(*word, {"/", "."})) return {nullptr};
  const std::string name = std::move(*word);
  arguments.erase(word);
  if (name == "help") {
    arguments.insert(arguments.begin(), "--help");
    return take_name(grammar, arguments);
  }
  if (const CommandForm* command = find_command_form(grammar, name)) return command;
  return unknown_command(grammar, name);
}

/// Takes out the words that are meant for another program, and so not for the parser to judge.
Strings take_others_words(const CommandForm& command, Strings& arguments) {
  // People set CMake's flags apart out of habit.
  if (command.name == "build") std::erase(arguments, "--");
  if (!is_one_of(command.name, {"run", "explain", "fleet"})) return {};
  // Only after `run` is a bare word surely another program's.
  const auto word = command.name == "run"
                        ? first_bare_word(arguments, arguments.begin(),
                                          [&](auto& name) { return takes_value_in(command, name); })
                        : std::ranges::find(arguments, "--");
  Strings others(word != arguments.end() && *word == "--" ? word + 1 : word, arguments.end());
  arguments.erase(word, arguments.end());
  return others;
}

}  // namespace

Result<std::variant<Options, Help>> parse_arguments(std::vector<std::string> arguments) {
  using Parsed = std::variant<Options, Help>;
  Options options;
  const Grammar grammar = define_commands(options);
  const auto named = take_name(grammar, arguments);
  const bool is_named = named && *named != nullptr;
  const CommandForm& command = is_named ? **named : *find_command_form(grammar, "doctor");
  (command.name == "fleet" ? options.engine_words : options.words) =
      take_others_words(command, arguments);
  if (auto error = use_language_option(arguments)) return *error;
  if (!named) return named.error();
  if (!is_named && (has(arguments, "-V") || has(arguments, "--version"))) {
    return Parsed(Help{"accelup " + std::string(release_number()) + "\n"});
  }
  if (!is_named && (has(arguments, "-h") || has(arguments, "--help")))
    return Parsed(Help{overall_help(grammar)});
  const auto asked = parse_flags(command, std::move(arguments));
  if (!asked) return asked.error();
  if (*asked == Asked::help) return Parsed(Help{help_for(command)});
  options.command = command.name;
  return Parsed(std::move(options));
}

}  // namespace accelup::cli
