#include "fleet/summary.hpp"

#include <algorithm>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "report/wording.hpp"

namespace accelup::fleet {
namespace {

/// A group is held against only so many of the largest, which keeps the work linear.
constexpr size_t most_references = 8;
/// Differences that all of the groups may list together, though each gets a few.
constexpr size_t differences_in_all = 100'000;
constexpr size_t differences_at_least = 10;

void tidy(Members& members) {
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
}

/// More nodes first, and then by the first node.
bool is_wider(const Members& one, const Members& other) {
  return std::pair(other.size(), one.front()) < std::pair(one.size(), other.front());
}

size_t distance(const std::vector<uint32_t>& one, const std::vector<uint32_t>& other) {
  std::vector<uint32_t> apart;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(apart));
  return apart.size();
}

/// A list of devices without its counts.
std::string models_in(std::string_view devices) {
  std::string models;
  for (const std::string_view kind : split(devices, ","))
    models += trim(contains(kind, "×") ? after(kind, "×") : kind);
  return models;
}

bool is_main(std::string_view fact) {
  return is_one_of(fact, {"devices", "driver", "memory", "modes", "distro", "kernel", "python"}) ||
         starts_with_any(fact, {"component ", "check "});
}

}  // namespace

Summary::Summary(Action action, const std::vector<std::string>& names) : report_{.action = action} {
  for (const std::string& name : names) report_.nodes.push_back({.name = name});
}

uint32_t Summary::place_of(const NamedFact& fact) {
  const std::string key = fact.name + '\0' + fact.value;
  if (const auto known = places_.find(key); known != places_.end()) return known->second;
  const auto keep = [&](const std::string& text) {
    char* copy = static_cast<char*>(arena_.allocate(text.size() + 1, 1));
    return std::string_view(copy, text.copy(copy, text.size()));
  };
  const std::string_view kept = keep(key);
  const std::string_view name = kept.substr(0, fact.name.size());
  facts_.push_back(
      {name, fact.label == name ? name : keep(fact.label), kept.substr(name.size() + 1)});
  return places_[kept] = static_cast<uint32_t>(facts_.size() - 1);
}

void Summary::add(size_t index, Result<NodeAnswer, Silence> answer) {
  const std::scoped_lock lock(mutex_);
  Node& node = report_.nodes.at(index);
  if (!answer) {
    node.silence = answer.error();
    return;
  }
  node.is_fine = answer->is_fine;
  node.devices = std::move(answer->devices);
  node.checks = answer->checks;
  Sheet sheet;
  for (const NamedFact& fact : answer->facts) sheet.push_back(place_of(fact));
  Sheet sorted = sheet;
  std::ranges::sort(sorted);
  Kind& kind = kinds_[std::move(sorted)];
  if (kind.nodes.empty()) kind.in_order = std::move(sheet);
  kind.nodes.push_back(index);
  for (Finding& finding : answer->findings) {
    Wording& wording = findings_[{finding.severity, finding.id}][words(finding.message)];
    wording.nodes.push_back(index);
    if (index >= wording.example_node) continue;
    wording.example = std::move(finding);
    wording.example_node = index;
  }
  for (const std::string& trouble : answer->troubles) troubles_[trouble].push_back(index);
}

void Summary::add_differences(Group& group, const Sheet& here, const Sheet& there,
                              size_t most) const {
  std::unordered_map<std::string_view, uint32_t> theirs;
  for (const uint32_t place : there) theirs.emplace(facts_[place].name, place);
  const auto add = [&](const KeptFact& fact, const KeptFact* own, const KeptFact* other) {
    if (group.differences.size() == most) {
      ++group.more_differences;
      return;
    }
    group.differences.push_back(
        {std::string(fact.name), std::string(fact.label),
         own != nullptr ? std::optional<std::string>(own->value) : std::nullopt,
         other != nullptr ? std::optional<std::string>(other->value) : std::nullopt});
  };
  // What is lacking here goes where it stands on the other's sheet, so a lost driver comes first.
  std::set<std::string_view> ours;
  for (const uint32_t place : here) ours.insert(facts_[place].name);
  auto next = there.begin();
  const auto add_lacking = [&] {
    for (; next != there.end() && !ours.contains(facts_[*next].name); ++next)
      add(facts_[*next], nullptr, &facts_[*next]);
  };
  for (const uint32_t place : here) {
    add_lacking();
    const KeptFact& fact = facts_[place];
    const auto other = theirs.find(fact.name);
    if (other == theirs.end()) {
      add(fact, &fact, nullptr);
      continue;
    }
    if (other->second != place) add(fact, &fact, &facts_[other->second]);
    if (next != there.end()) ++next;
  }
  add_lacking();
}

void Summary::add_groups() {
  std::vector<std::pair<const Sheet, Kind>*> kinds;
  for (auto& kind : kinds_) {
    tidy(kind.second.nodes);
    kinds.push_back(&kind);
  }
  // Of two that are as large, the healthy one is the better to compare with.
  std::ranges::sort(kinds, {}, [&](auto* kind) {
    const Members& nodes = kind->second.nodes;
    return std::tuple(SIZE_MAX - nodes.size(), !report_.nodes[nodes.front()].is_fine,
                      nodes.front());
  });
  // Places in the report's groups.
  Members largest;
  std::map<std::string, Members> usual_groups;
  for (size_t index = 0; index < kinds.size(); ++index) {
    const Kind& kind = kinds[index]->second;
    Group& group = report_.groups.emplace_back(Group{.nodes = kind.nodes});
    for (const size_t node : group.nodes) report_.nodes[node].group = index;
    for (const uint32_t place : kind.in_order) {
      const auto& [name, label, value] = facts_[place];
      if (is_main(name))
        group.main_facts.push_back({std::string(name), std::string(label), std::string(value)});
    }
    Members& of_its_models = usual_groups[models_in(value_of(group, "devices"))];
    const bool is_first_of_its_models = of_its_models.empty();
    size_t least = SIZE_MAX;
    for (const size_t other : is_first_of_its_models ? largest : of_its_models) {
      const size_t apart = distance(kinds[index]->first, kinds[other]->first);
      if (apart < least) group.compared_with = other;
      least = std::min(least, apart);
    }
    const Kind& reference = kinds[group.compared_with.value_or(0)]->second;
    group.is_odd = group.nodes.size() == 1 ? kinds.front()->second.nodes.size() > 1
                                           : !is_first_of_its_models &&
                                                 group.nodes.size() * 4 <= reference.nodes.size();
    for (Members* references : {&largest, &of_its_models}) {
      if (!group.is_odd && references->size() < most_references) references->push_back(index);
    }
    if (!group.compared_with) continue;
    add_differences(group, kind.in_order, reference.in_order,
                    std::max(differences_at_least, differences_in_all / kinds.size()));
  }
}

void Summary::add_causes() {
  for (auto& [key, wordings] : findings_) {
    Cause& cause = report_.causes.emplace_back();
    for (auto& [text, wording] : wordings) {
      tidy(wording.nodes);
      cause.wordings.push_back({text, wording.nodes});
      append(cause.nodes, std::move(wording.nodes));
    }
    tidy(cause.nodes);
    std::ranges::stable_sort(cause.wordings, is_wider, &Remark::nodes);
    cause.example = std::move(wordings[cause.wordings.front().text].example);
  }
  std::ranges::stable_sort(report_.causes, std::greater(), [](const Cause& cause) {
    return std::pair(cause.example.severity, cause.nodes.size());
  });
  for (size_t index = 0; index < report_.causes.size(); ++index) {
    for (const size_t node : report_.causes[index].nodes)
      report_.nodes[node].causes.push_back(index);
  }
}

Report Summary::finish() && {
  add_groups();
  add_causes();
  for (auto& [text, nodes] : troubles_) {
    tidy(nodes);
    report_.troubles.push_back({text, std::move(nodes)});
  }
  std::ranges::stable_sort(report_.troubles, is_wider, &Remark::nodes);
  return std::move(report_);
}

}  // namespace accelup::fleet
