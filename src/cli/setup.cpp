#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/changing.hpp"
#include "cli/machine_source.hpp"
#include "machine/queries.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"
#include "rules/evidence.hpp"
#include "solver/goals.hpp"
#include "solver/problem.hpp"

namespace accelup::cli {
namespace {

std::string menu(const Snapshot& machine, bool has_colour) {
  Page page(has_colour);
  std::vector<std::string> names;
  for (const Device* gpu : cuda_devices(machine)) add_once(names, describe(*gpu));
  if (solver::other_vendor_of(machine)) {
    for (const Device& device : *machine.devices) add_once(names, describe(device));
  }
  page.add(names.empty() ? msg("setup.no_gpu") : msg("setup.found", {{"names", join(names, ", ")}}))
      .end_line()
      .gap()
      .add(msg("setup.question"), Tone::bold)
      .end_line();
  std::vector<std::vector<std::string>> rows;
  for (const Goal& goal : goals(machine)) {
    rows.push_back({std::to_string(rows.size() + 1), words(goal.label), join(goal.specs, " ")});
  }
  return page.table(rows, "  ").text();
}

/// A Chinese input method types its own commas and spaces.
std::string with_ascii_separators(std::string answer) {
  for (const char* comma : {"，", "、"}) answer = replace_all(answer, comma, ", ");
  return replace_all(answer, "\u3000", " ");
}

/// Numbers from the menu, or specs as `install` takes them.
Result<std::vector<std::string>> specs_in(std::string_view answer,
                                          const std::vector<Goal>& offered) {
  std::vector<std::string> specs;
  for (const std::string_view word : split(answer, " \t\r\n")) {
    if (!is_digit(word.front())) {
      const std::string spec(trim(word, ",'\""));
      if (const auto parsed = parse_spec(spec); !parsed) return parsed.error();
      add_once(specs, spec);
      continue;
    }
    for (const std::string_view piece : split(word, ",")) {
      const uint64_t number = parse_number(piece).value_or(0);
      if (number == 0 || number > offered.size()) {
        return Error{msg("setup.no_such_choice", {{"choice", std::string(piece)}})};
      }
      for (const std::string& spec : offered[number - 1].specs) add_once(specs, spec);
    }
  }
  return specs;
}

Result<std::vector<std::string>> ask(const Options& options, bool has_colour) {
  Options looking = options;
  looking.focus = {};
  const auto machine = obtain_machine(looking, collect_devices);
  if (!machine) return machine.error();
  write_to(Stream::error, menu(*machine, has_colour));
  while (true) {
    write_to(Stream::error, words(msg("setup.prompt")) + " ");
    auto specs = specs_in(with_ascii_separators(as_utf8(read_typed_line())), goals(*machine));
    if (!is_terminal(Stream::input)) write_to(Stream::error, "\n");
    if (specs && specs->empty()) return Error{msg("setup.no_answer"), msg("setup.example")};
    if (specs || !is_terminal(Stream::input)) return specs;
    write_to(Stream::error, text::failure(specs.error(), {has_colour}));
  }
}

}  // namespace

Result<Answer> run_setup(const Options& options, text::Style style) {
  if (auto error = check_can_ask(options)) return *error;
  Options answered = options;
  if (options.words.empty()) {
    auto specs = ask(options, style.has_colour && is_terminal(Stream::error));
    if (!specs) return specs.error();
    answered.words = std::move(*specs);
  }
  return run_install(answered, style);
}

}  // namespace accelup::cli
