#include "report/wording.hpp"

#include <algorithm>

#include "base/shell.hpp"
#include "base/text.hpp"
#include "report/language.hpp"
#include "report/powershell.hpp"

namespace accelup {
namespace {

/// One pass, so that braces in an argument stay text.
std::string fill(std::string_view text, const Message::Arguments& arguments) {
  std::string filled;
  for (size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::string_view name = before(text.substr(open + 1), "}");
    const auto value = arguments.find(std::string(name));
    const size_t length = std::min(name.size() + 2, text.size() - open);
    filled.append(text.substr(0, open))
        .append(value != arguments.end() ? with_names_decoded(value->second)
                                         : text.substr(open, length));
    text.remove_prefix(open + length);
  }
  return filled.append(text);
}

}  // namespace

std::string words(const Message& message) { return words_in(current_language(), message); }

std::string words_in(Language language, const Message& message) {
  const auto text = template_in(language, message.key);
  std::string sentence = text ? fill(*text, message.arguments) : message.key;
  if (!text) {
    for (const auto& [name, value] : message.arguments) {
      sentence.append(" ").append(name).append("=").append(value);
    }
  }
  for (const Message& cause : message.causes) {
    sentence.append(words_in(language, msg("joint.colon"))).append(words_in(language, cause));
  }
  return sentence;
}

std::optional<std::string> shell_command(const FixStep& step) {
  using Kind = FixStep::Kind;
  if (step.is_for_windows) return powershell_command(step);
  const std::string& name = step.variable;
  switch (step.kind) {
    case Kind::set_variable: return "export " + name + "=" + shell_quoted(step.value);
    case Kind::unset_variable: return "unset " + name;
    case Kind::prepend_to_variable: return shell_prepending(name, step.value);
    case Kind::pip:
    case Kind::command: return shell_line(step.words);
    case Kind::root_command: return "sudo " + shell_line(step.words);
    case Kind::manual:
    case Kind::edit_line: break;
  }
  return std::nullopt;
}

std::string name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

}  // namespace accelup
