#include "cli/flag_parser.hpp"

#include <CLI/CLI.hpp>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "report/language.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

/// Gives CLI11 one flag, in the way that its target needs.
struct Binder {
  CLI::App* app;
  const std::string* names;

  CLI::Option* operator()(bool* value) const { return app->add_flag(*names, *value); }

  CLI::Option* operator()(std::optional<std::string>* value) const {
    return app->add_option_function<std::string>(
        *names, [value](const std::string& given) { *value = given; });
  }

  template <class Value>
  CLI::Option* operator()(Value* value) const {
    return app->add_option(*names, *value);
  }

  CLI::Option* operator()(Flag::Count count) const {
    return app->add_option_function<uint32_t>(*names, [count, name = *names](uint32_t given) {
      if (given == 0) throw CLI::ValidationError(name, words(msg("parser.positive")));
      *count.value = given;
    });
  }

  CLI::Option* operator()(Flag::Seconds seconds) const {
    return app->add_option_function<double>(*names, [seconds, name = *names](double given) {
      constexpr double week = 7 * 24 * 3600;
      if (std::isnan(given) || given < 0.1 || given > week) {
        throw CLI::ValidationError(name, words(msg("usage.seconds_range", {{"least", "0.1"}})));
      }
      *seconds.value = given;
    });
  }

  CLI::Option* operator()(const Flag::Refused& refused) const {
    return app->add_option_function<Strings>(*names,
                                             [why = refused.why, name = *names](const Strings&) {
                                               throw CLI::ValidationError(name, words(why));
                                             });
  }

  CLI::Option* operator()(Flag::Passed /*unused*/) const {
    return app->add_option(*names)->take_last();
  }
};

void add_flag(CLI::App& app, const Flag& flag) {
  CLI::Option* option = std::visit(Binder{&app, &flag.names}, flag.target);
  if (flag.takes_value()) option->type_name(flag.value_name);
  // Or `--gpu a100 torch` would take both words.
  if (flag.takes_several() && !flag.bare_name()) option->allow_extra_args(false);
  if (flag.splits_at_commas) option->delimiter(',');
  if (flag.is_required) option->required();
  if (flag.most_words > 0) option->expected(flag.is_required ? 1 : 0, flag.most_words);
  if (!flag.choices.empty()) option->check(CLI::IsMember(flag.choices).description(""));
}

/// The values that would fill the pattern's placeholders to give this text.
std::optional<Message::Arguments> arguments_in(std::string_view text, std::string_view pattern) {
  const std::string_view lead = before(pattern, "{");
  if (!text.starts_with(lead)) return std::nullopt;
  text.remove_prefix(lead.size());
  pattern.remove_prefix(lead.size());
  Message::Arguments arguments;
  while (!pattern.empty()) {
    const std::string name(before(pattern.substr(1), "}"));
    const std::string_view next = before(after(pattern, "}"), "{");
    const size_t end = next.empty() ? text.size() : text.find(next);
    if (end == std::string_view::npos) return std::nullopt;
    arguments[name] = text.substr(0, end);
    text.remove_prefix(end + next.size());
    pattern.remove_prefix(name.size() + 2 + next.size());
  }
  return text.empty() ? std::optional(arguments) : std::nullopt;
}

/// CLI11 knows only English, so its complaint is matched to a sentence that can be translated.
Message complaint_of(std::string_view english) {
  const Message::Arguments later;
  for (Message known :
       {msg("complaint.unexpected", later), msg("complaint.several_unexpected", later),
        msg("complaint.not_converted", later), msg("complaint.not_a_choice", later),
        msg("complaint.no_value", later), msg("complaint.too_few", later),
        msg("complaint.too_many", later), msg("complaint.required", later),
        msg("complaint.excludes", later)}) {
    const auto pattern = template_in(Language::english, known.key);
    if (auto arguments = arguments_in(english, pattern.value_or(""))) {
      known.arguments = std::move(*arguments);
      return known;
    }
  }
  return msg("usage.bad_arguments", {{"detail", std::string(english)}});
}

Message hint_for(const CommandForm& command, const Strings& unexpected) {
  Strings names;
  for (const Flag& flag : command.flags) {
    if (flag.help) append(names, flag.dashed_names());
  }
  for (const std::string& word : unexpected) {
    const auto meant =
        word.starts_with("--") ? nearest_name(before(word, "="), names) : std::nullopt;
    if (meant) return msg("usage.did_you_mean", {{"name", *meant}});
  }
  return msg("usage.see_command_help", {{"name", command.name}});
}

}  // namespace

Result<Asked> parse_flags(const CommandForm& command, Strings arguments) {
  CLI::App app;
  app.allow_windows_style_options(false);
  for (const Flag& flag : command.flags) add_flag(app, flag);
  for (const Flag& flag : command.flags) {
    CLI::Option* option = app.get_option(std::string(before(flag.names, ",")));
    for (const std::string& other : flag.excluded) option->excludes(other);
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return Asked::help;
  } catch (const CLI::ParseError& error) {
    return Error{complaint_of(error.what()), hint_for(command, app.remaining())};
  }
  return Asked::work;
}

}  // namespace accelup::cli
