#include "cli/completion.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/embedded.hpp"
#include "cli/commands.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

using Offers = std::vector<std::pair<std::string, std::string>>;

Offers values_of(const Flag& flag, const Strings& earlier, std::string_view partial) {
  // In a list, only the part after the last comma is open.
  const std::string settled(flag.splits_at_commas ? partial.substr(0, partial.rfind(',') + 1) : "");
  Offers offers;
  for (const std::string& value : flag.suggest != nullptr ? flag.suggest(earlier) : flag.choices) {
    offers.emplace_back(settled + value, "");
  }
  return offers;
}

Offers offers_in(const CommandForm& command, const Strings& typed, const std::string& partial) {
  const Flag* open = nullptr;
  Strings bare;
  for (const std::string& word : typed) {
    if (word == "--") return {};
    const bool is_value = open != nullptr;
    open = is_value ? nullptr : command.find(word);
    if (open != nullptr && !open->takes_value()) open = nullptr;
    if (!is_value && !word.starts_with('-')) bare.push_back(word);
  }
  if (command.name == "run" && !bare.empty()) return {};
  if (open != nullptr) return values_of(*open, {}, partial);
  if (const Flag* joined = contains(partial, "=") ? command.find(before(partial, "=")) : nullptr) {
    Offers offers = values_of(*joined, {}, after(partial, "="));
    for (auto& [word, meaning] : offers) word.insert(0, partial, 0, partial.find('=') + 1);
    return offers;
  }
  // It takes files too, which the shell offers only if nothing else is.
  if (command.name == "explain" && partial.empty()) return {};
  if (!partial.starts_with('-')) {
    const Flag* place =
        first_where(command.flags, [](auto& flag) { return flag.bare_name().has_value(); });
    const bool has_room = place != nullptr && (bare.empty() || place->takes_several());
    return has_room ? values_of(*place, bare, partial) : Offers();
  }
  Offers offers{{"--help", words(msg("parser.help"))}};
  for (const Flag& flag : command.flags) {
    if (!flag.help) continue;
    for (const std::string& name : flag.dashed_names())
      offers.emplace_back(name, words(*flag.help));
  }
  return offers;
}

Offers offers_after(const Strings& typed, const std::string& partial) {
  Options unused;
  const Grammar grammar = define_commands(unused);
  for (auto word = typed.begin(); word != typed.end(); ++word) {
    if (const CommandForm* command = find_command_form(grammar, *word)) {
      return offers_in(*command, {word + 1, typed.end()}, partial);
    }
  }
  const CommandForm& usual = *find_command_form(grammar, "doctor");
  const Flag* last = typed.empty() ? nullptr : usual.find(typed.back());
  if (partial.starts_with('-') || (last != nullptr && last->takes_value()))
    return offers_in(usual, typed, partial);
  Offers offers;
  for (const CommandForm& command : grammar) offers.emplace_back(command.name, words(command.help));
  return offers;
}

}  // namespace

std::string completions_for(Strings typed) {
  // Windows PowerShell drops an empty argument, so its script sends a space.
  const std::string partial(typed.empty() ? "" : trim(typed.back()));
  if (!typed.empty()) typed.pop_back();
  std::erase(typed, "=");  // bash makes a word of it.
  std::string lines;
  for (const auto& [word, meaning] : offers_after(typed, partial)) {
    if (word.starts_with(partial)) lines.append(word).append("\t").append(meaning).append("\n");
  }
  return lines;
}

Result<Answer> run_completions(const Options& options, text::Style /*style*/) {
  const std::string ending = options.shell.value().starts_with('p') ? "ps1" : options.shell.value();
  return Answer{std::string(embedded_text("completions/accelup." + ending))};
}

}  // namespace accelup::cli
