#include <array>

#include "base/lists.hpp"
#include "report/explanation.hpp"
#include "report/findings_json.hpp"
#include "report/manual.hpp"

namespace accelup::json {
namespace {

Json of_clue(const explain::Clue& clue) {
  return {{"line", clue.line},
          {"text", escape_stray_bytes(clue.quote)},
          {"meaning", clue.reading ? of(words(*clue.reading)) : Json()}};
}

Json of_cause(const explain::Cause& cause, const std::vector<explain::Clue>& clues) {
  static constexpr std::array standings{"confirmed", "certain", "possible", "unseen"};
  const explain::ManualPage& entry = *current_manual().find(cause.id);
  std::vector<std::string> evidence;
  for (const size_t index : cause.clues) add_once(evidence, words(quotation(clues[index])));
  Json fix = Json::array({{{"kind", "manual"}, {"text", entry.fix}, {"command", nullptr}}});
  if (cause.finding) {
    for (const Message& line : cause.finding->evidence) evidence.push_back(words(line));
    if (!cause.finding->fix.empty()) fix = of_finding(*cause.finding)["fix"];
  }
  return {{"id", cause.id},
          {"status", standings.at(static_cast<size_t>(cause.standing))},
          {"confirmed", cause.standing == explain::Standing::confirmed},
          {"message", cause.finding ? of(cause.finding->message) : of(entry.title)},
          {"evidence", of(evidence)},
          {"check", entry.check},
          {"fix", fix}};
}

Json of_page(const explain::ManualPage& entry) {
  return {{"id", entry.id},
          {"group", entry.group},
          {"title", entry.title},
          {"raised", unless_empty(entry.raised)},
          {"check", entry.check},
          {"fix", entry.fix},
          {"avoid", unless_empty(entry.avoid)}};
}

}  // namespace

std::string explanation(const explain::Explanation& found, std::optional<bool> has_succeeded) {
  static constexpr std::array uses{"none", "consulted", "foreign"};
  const auto cause = [&](const explain::Cause& one) { return of_cause(one, found.clues); };
  const auto ruled_out = [](const explain::RuledOut& one) {
    return Json{{"id", one.id}, {"reason", of(one.reason)}};
  };
  return document({{"causes", list_of(found.causes, cause)},
                   {"clues", list_of(found.clues, of_clue)},
                   {"ruled_out", list_of(found.ruled_out, ruled_out)},
                   {"machine", uses.at(static_cast<size_t>(found.machine))},
                   {"other_errors", of(found.other_errors)},
                   {"command_succeeded", has_succeeded ? Json(*has_succeeded) : Json()}});
}

std::string manual_page(const explain::ManualPage& entry) { return document(of_page(entry)); }

std::string manual_index() {
  return document({{"pages", list_of(current_manual().pages, of_page)}});
}

}  // namespace accelup::json
