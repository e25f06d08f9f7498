#include "explain/explanation.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "explain/circumstances.hpp"
#include "explain/confirmation.hpp"
#include "explain/log_reader.hpp"
#include "machine/pasted.hpp"

namespace accelup::explain {
namespace {

constexpr size_t causes_limit = 5;
constexpr size_t clues_for_each_cause = 4;
/// A path in a log is a weaker sign of the system than the machine's own word.
constexpr double share_left_when_out_of_place = 0.15;
/// How much a clue adds to a cause that already has a weightier one.
constexpr double share_of_further_clues = 0.4;
/// A line that only says in general that something failed has no greater weight than this.
constexpr double faint_weight = 0.2;

bool is_faint(const Clue& clue) {
  return !clue.suspects.empty() && std::ranges::all_of(clue.suspects, [](const Suspect& suspect) {
    return suspect.weight <= faint_weight;
  });
}

/// Faint clues count only in a log that has nothing better.
std::vector<Clue> clues_to_judge(std::vector<Clue> clues) {
  if (std::ranges::any_of(clues, [](auto& clue) { return !is_faint(clue); })) {
    std::erase_if(clues, is_faint);
  }
  return clues;
}

double weight_in(const Clue& clue, const std::string& id, const Circumstances& circumstances) {
  const auto is_met = [&](const std::string& condition) { return circumstances.meets(condition); };
  double weight = 0;
  for (const Suspect& suspect : clue.suspects) {
    if (suspect.id == id && std::ranges::all_of(suspect.conditions, is_met)) {
      weight = std::max(weight, suspect.weight);
    }
  }
  return weight;
}

/// Vague lines add up, but never to certainty, and lines that say the same count once.
Cause weigh(const std::string& id, const std::vector<Clue>& clues,
            const Circumstances& circumstances) {
  Cause cause{.id = id};
  const auto weight_of = [&](size_t index) { return weight_in(clues[index], id, circumstances); };
  std::set<double, std::greater<>> weights;
  for (size_t index = 0; index < clues.size(); ++index) {
    if (weight_of(index) == 0) continue;
    cause.clues.push_back(index);
    weights.insert(weight_of(index));
  }
  std::ranges::stable_sort(cause.clues, std::greater(), weight_of);
  for (const double weight : weights) {
    cause.weight +=
        cause.weight == 0 ? weight : (1 - cause.weight) * weight * share_of_further_clues;
  }
  if (!weights.empty() && *weights.begin() >= decisive_weight) cause.standing = Standing::certain;
  return cause;
}

std::vector<Cause> candidates(const std::vector<Clue>& clues, const Circumstances& circumstances) {
  std::vector<std::string> ids;
  for (const Clue& clue : clues) {
    for (const Suspect& suspect : clue.suspects) add_once(ids, suspect.id);
  }
  std::vector<Cause> causes;
  for (const std::string& id : ids) {
    Cause cause = weigh(id, clues, circumstances);
    if (!cause.clues.empty()) causes.push_back(std::move(cause));
  }
  return causes;
}

void rule_out(const Circumstances& machine, Explanation& explanation) {
  std::erase_if(explanation.causes, [&](const Cause& cause) {
    const auto objection = machine.objection_to(cause.id);
    if (objection) explanation.ruled_out.push_back({cause.id, describe_objection(*objection)});
    return objection.has_value();
  });
}

/// Gives nothing if the log cannot have come from the machine.
std::optional<Explanation> judge_with(const Snapshot& machine, const LogFacts& log) {
  const Circumstances of_machine(machine);
  Circumstances both(log);
  if (both.contradicts(of_machine)) return std::nullopt;
  both.add(of_machine);
  Explanation explanation{
      .clues = log.clues, .causes = candidates(log.clues, both), .machine = MachineUse::consulted};
  const auto is_certain = [](const Cause& cause) { return cause.standing == Standing::certain; };
  const bool had_certain = std::ranges::any_of(explanation.causes, is_certain);
  rule_out(of_machine, explanation);
  const bool lost_certain = had_certain && std::ranges::none_of(explanation.causes, is_certain);
  const bool lost_all = explanation.causes.empty() && !explanation.ruled_out.empty();
  if (lost_certain || lost_all) return std::nullopt;
  confirm(machine, explanation);
  return explanation;
}

bool is_decisive(const Clue& clue) {
  return std::ranges::any_of(clue.suspects,
                             [](auto& suspect) { return suspect.weight >= decisive_weight; });
}

/// People also read a cluster's logs on a login node or a laptop. And a paste shows that a tool
/// failed, but not why.
bool leaves_the_reason_open(const Cause& cause, const Snapshot* machine) {
  return cause.id == "no-accelerator" ||
         (machine != nullptr && is_pasted(*machine) &&
          is_one_of(cause.id, {"driver-not-loaded", "vendor-library-failed"}));
}

/// A vague line that a settled cause accounts for is no reason to suspect anything else. A decisive
/// line's rarer causes stay until the machine has confirmed one.
void drop_explained_away(std::vector<Cause>& causes, const std::vector<Clue>& clues,
                         const Snapshot* machine) {
  const auto is_settled = [](const Cause& cause) { return cause.standing <= Standing::certain; };
  std::set<size_t> explained;
  for (const Cause& cause : causes) {
    if (!is_settled(cause) || leaves_the_reason_open(cause, machine)) continue;
    for (const size_t index : cause.clues) {
      if (cause.finding || !is_decisive(clues[index])) explained.insert(index);
    }
  }
  std::erase_if(causes, [&](const Cause& cause) {
    return !is_settled(cause) &&
           std::ranges::all_of(cause.clues, [&](size_t clue) { return explained.contains(clue); });
  });
}

void rank(std::vector<Cause>& causes) {
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::pair(std::min(cause.standing, Standing::possible), -cause.weight);
  });
  causes.resize(std::min(causes.size(), causes_limit));
}

/// Keeps the clues that the causes rest on most, and a few that only name an error.
void keep_telling_clues(Explanation& explanation) {
  std::map<size_t, size_t> new_places;
  for (size_t index = 0; index < explanation.clues.size(); ++index) {
    const bool only_names = explanation.clues[index].suspects.empty() ||
                            (explanation.causes.empty() && explanation.clues[index].reading);
    if (only_names && new_places.size() < clues_for_each_cause) new_places[index] = 0;
  }
  for (Cause& cause : explanation.causes) {
    cause.clues.resize(std::min(cause.clues.size(), clues_for_each_cause));
    std::ranges::sort(cause.clues);
    for (const size_t index : cause.clues) new_places[index] = 0;
  }
  std::vector<Clue> kept;
  kept.reserve(new_places.size());
  for (auto& [index, place] : new_places) {
    place = kept.size();
    kept.push_back(std::move(explanation.clues[index]));
  }
  for (Cause& cause : explanation.causes) {
    for (size_t& index : cause.clues) index = new_places[index];
  }
  explanation.clues = std::move(kept);
}

}  // namespace

Explanation judge(LogFacts log, const Snapshot* machine) {
  log.clues = clues_to_judge(std::move(log.clues));
  const Circumstances of_log(log);
  auto with_machine = machine != nullptr ? judge_with(*machine, log) : std::nullopt;
  Explanation explanation =
      with_machine
          ? std::move(*with_machine)
          : Explanation{.clues = log.clues,
                        .causes = candidates(log.clues, of_log),
                        .machine = machine != nullptr ? MachineUse::foreign : MachineUse::none};
  for (Cause& cause : explanation.causes) {
    if (of_log.objection_to(cause.id)) cause.weight *= share_left_when_out_of_place;
  }
  drop_explained_away(explanation.causes, explanation.clues, machine);
  rank(explanation.causes);
  keep_telling_clues(explanation);
  return explanation;
}

}  // namespace accelup::explain
