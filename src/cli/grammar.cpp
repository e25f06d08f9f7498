#include "cli/grammar.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"

namespace accelup::cli {

Flag& Flag::under(Message heading) {
  group = std::move(heading);
  return *this;
}

Flag& Flag::one_of(Strings values) {
  value_name = join(values, "|");
  choices = std::move(values);
  return *this;
}

Flag& Flag::not_with(const Strings& others) {
  append(excluded, others);
  return *this;
}

Flag& Flag::suggesting(Suggester source) {
  suggest = source;
  return *this;
}

Flag& Flag::at_commas() {
  splits_at_commas = true;
  return *this;
}

Flag& Flag::required() {
  is_required = true;
  return *this;
}

Flag& Flag::at_most(int words) {
  most_words = words;
  return *this;
}

Strings Flag::dashed_names() const {
  Strings dashed;
  for (const std::string_view name : split(names, ",")) {
    if (name.starts_with('-')) dashed.emplace_back(name);
  }
  return dashed;
}

std::optional<std::string> Flag::bare_name() const {
  const std::string_view last = split(names, ",").back();
  return last.starts_with('-') ? std::nullopt : std::optional<std::string>(last);
}

bool Flag::takes_several() const {
  return (std::holds_alternative<Strings*>(target) && most_words != 1) ||
         std::holds_alternative<std::vector<uint32_t>*>(target) ||
         std::holds_alternative<std::vector<double>*>(target);
}

Flag& CommandForm::add(std::string names, Flag::Target target, std::optional<Message> about,
                       std::string value_name) {
  return flags.emplace_back(
      Flag{std::move(names), std::move(target), std::move(about), std::move(value_name)});
}

const Flag* CommandForm::find(std::string_view dashed_name) const {
  return first_where(flags,
                     [&](const Flag& flag) { return has(flag.dashed_names(), dashed_name); });
}

const CommandForm* find_command_form(const Grammar& grammar, std::string_view name) {
  return first_where(grammar, [&](const CommandForm& command) { return command.name == name; });
}

}  // namespace accelup::cli
