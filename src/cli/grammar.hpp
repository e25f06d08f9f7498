#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cli/options.hpp"

// The command line as plain data, from which the parser, the help, the man page and completion
// work.
namespace accelup::cli {

using Strings = std::vector<std::string>;
/// What could be typed for a flag, given the values that it has already.
using Suggester = Strings (*)(const Strings& earlier);

/// An option, or a place for bare words.
struct Flag {
  /// A number above zero.
  struct Count {
    std::optional<uint32_t>* value;
  };
  struct Seconds {
    std::optional<double>* value;
  };
  /// It is known only so that it can be refused with a reason.
  struct Refused {
    Message why;
  };
  /// It is read before the parser runs.
  struct Passed {};
  using Target =
      std::variant<bool*, std::optional<std::string>*, Strings*, std::vector<uint32_t>*,
                   std::vector<double>*, uint32_t*, double*, Count, Seconds, Refused, Passed>;

  std::string names;  ///< As in `-n,--name`. One without a dash takes bare words.
  Target target;
  std::optional<Message> help;  ///< Without it the flag is hidden.
  std::string value_name;
  std::optional<Message> group;
  Strings choices;
  Strings excluded;
  Suggester suggest = nullptr;
  bool splits_at_commas = false;
  bool is_required = false;
  int most_words = 0;  ///< Zero for any number.

  Flag& under(Message heading);
  Flag& one_of(Strings values);
  Flag& not_with(const Strings& others);
  Flag& suggesting(Suggester source);
  Flag& at_commas();
  Flag& required();
  Flag& at_most(int words);

  /// Its names that start with a dash.
  [[nodiscard]] Strings dashed_names() const;
  [[nodiscard]] std::optional<std::string> bare_name() const;
  [[nodiscard]] bool takes_value() const { return !std::holds_alternative<bool*>(target); }
  [[nodiscard]] bool takes_several() const;
};

struct CommandForm {
  std::string name;
  Message help;
  Message group;
  std::deque<Flag> flags;  // A deque, so that a reference survives the next flag.

  Flag& add(std::string names, Flag::Target target, std::optional<Message> about,
            std::string value_name = {});
  [[nodiscard]] const Flag* find(std::string_view dashed_name) const;
};

using Grammar = std::deque<CommandForm>;

/// Every command, in the order of the help, with each flag bound to its place in `options`.
Grammar define_commands(Options& options);
const CommandForm* find_command_form(const Grammar& grammar, std::string_view name);

}  // namespace accelup::cli
