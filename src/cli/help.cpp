// The help and the man page, from the same entries.
#include "cli/help.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "host/system.hpp"
#include "machine/release.hpp"
#include "report/width.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

struct Section {
  std::string heading;
  std::vector<std::pair<std::string, std::string>> entries;
};
using Sections = std::vector<Section>;

void add_entry(Sections& sections, const Message& heading, std::string name, const Message& about) {
  const std::string title = words(heading);
  Section* section = first_where(sections, [&](auto& other) { return other.heading == title; });
  if (section == nullptr) section = &sections.emplace_back(Section{title});
  section->entries.emplace_back(std::move(name), words(about));
}

Sections sections_of(const CommandForm& command) {
  Sections sections;
  for (const Flag& flag : command.flags) {
    if (!flag.help || !flag.dashed_names().empty()) continue;
    add_entry(sections, msg("parser.positionals"),
              flag.choices.empty() ? flag.names : flag.value_name, *flag.help);
  }
  for (const Flag& flag : command.flags) {
    if (!flag.help || flag.dashed_names().empty()) continue;
    add_entry(sections, flag.group.value_or(msg("parser.options")),
              std::string(trim(join(flag.dashed_names(), ", ") + " " + flag.value_name)),
              *flag.help);
  }
  return sections;
}

std::string synopsis_of(const CommandForm& command) {
  std::string line = "accelup " + command.name + " [" + words(msg("parser.any_options")) + "]";
  for (const Flag& flag : command.flags) {
    if (!flag.bare_name()) continue;
    const std::string name = *flag.bare_name() + (flag.takes_several() ? "..." : "");
    line += flag.is_required ? " " + name : " [" + name + "]";
  }
  return line;
}

Sections overview_of(const Grammar& grammar) {
  Sections sections;
  for (const CommandForm& command : grammar)
    add_entry(sections, command.group, command.name, command.help);
  add_entry(sections, msg("parser.options"), "-h, --help", msg("parser.help"));
  add_entry(sections, msg("parser.options"), "-V, --version", msg("parser.version"));
  add_entry(sections, msg("parser.options"), "--lang zh|en", msg("language.option"));
  return sections;
}

std::string overall_synopsis() {
  return "accelup [" + words(msg("parser.command")) + "] [" + words(msg("parser.any_options")) +
         "]";
}

std::string as_text(const Message& about, const std::string& synopsis, const Sections& sections) {
  constexpr size_t column = 30;
  constexpr size_t narrowest = 20;
  const bool is_wrapped = is_terminal(Stream::output) && terminal_width() >= column + narrowest;
  const std::string new_line = "\n" + std::string(column, ' ');
  const std::string colon = words(msg("joint.colon"));
  std::string text = words(about) + "\n" + words(msg("parser.usage")) + colon + synopsis + "\n";
  for (const Section& section : sections) {
    text.append("\n").append(section.heading).append(trim(colon)).append("\n");
    for (const auto& [name, help] : section.entries) {
      const std::string lead = "  " + name;
      text += display_width(lead) < column ? padded(lead, column) : lead + new_line;
      text += is_wrapped ? join(wrapped(help, terminal_width() - column), new_line) : help;
      text += '\n';
    }
  }
  return text;
}

/// Short lines, none of which can be taken for a request.
std::string as_roff(std::string_view text) {
  std::string roff;
  for (const std::string& line : wrapped(text, 64)) {
    if (starts_with_any(line, {".", "'"})) roff += "\\&";
    roff += replace_all(replace_all(line, "\\", "\\e"), "-", "\\-") + "\n";
  }
  return roff;
}

std::string as_roff(const Section& section) {
  std::string roff;
  for (const auto& [name, help] : section.entries) {
    roff += ".TP\n\\fB" + replace_all(name, "-", "\\-") + "\\fR\n" + as_roff(help);
  }
  return roff;
}

std::string roff_heading(const Message& title) { return ".SH \"" + words(title) + "\"\n"; }

}  // namespace

std::string overall_help(const Grammar& grammar) {
  return as_text(msg("help.about"), overall_synopsis(), overview_of(grammar)) + "\n" +
         words(msg("help.footer")) + "\n";
}

std::string help_for(const CommandForm& command) {
  return as_text(command.help, synopsis_of(command), sections_of(command));
}

std::string man_page(const Grammar& grammar) {
  std::string page = ".TH ACCELUP 1 " + std::string(release_date()) + " \"accelup " +
                     std::string(release_number()) + "\"\n";
  page += roff_heading(msg("man.name")) + "accelup \\- " + as_roff(words(msg("man.summary")));
  page += roff_heading(msg("man.synopsis")) + as_roff(overall_synopsis());
  page += roff_heading(msg("man.description")) + as_roff(words(msg("help.about")));
  for (const Section& section : overview_of(grammar)) {
    page += ".SS \"" + section.heading + "\"\n" + as_roff(section);
  }
  page += roff_heading(msg("man.commands"));
  for (const CommandForm& command : grammar) {
    page += ".SS \"" + synopsis_of(command) + "\"\n" + as_roff(words(command.help));
    for (const Section& section : sections_of(command)) page += as_roff(section);
  }
  page += roff_heading(msg("man.environment"));
  page += as_roff(Section{{},
                          {{"ACCELUP_HOME", words(msg("man.home"))},
                           {"ACCELUP_WORKER_TIMEOUT", words(msg("man.worker_timeout"))},
                           {"NO_COLOR", words(msg("man.no_color"))}}});
  return page + roff_heading(msg("man.status")) + as_roff(words(msg("help.footer")));
}

}  // namespace accelup::cli
