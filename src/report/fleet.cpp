#include "report/fleet.hpp"

#include "base/lists.hpp"
#include "base/node_names.hpp"
#include "base/text.hpp"
#include "report/wording.hpp"

namespace accelup::fleet {
namespace {

template <class Spell>
std::string cell(const std::optional<uint64_t>& value, Spell spell) {
  return value ? spell(*value) : "-";
}

}  // namespace

size_t Report::answered() const {
  return static_cast<size_t>(
      std::ranges::count_if(nodes, [](const Node& node) { return !node.silence; }));
}

size_t Report::count(const Node& node, Severity severity) const {
  return static_cast<size_t>(std::ranges::count_if(
      node.causes, [&](size_t cause) { return causes[cause].example.severity == severity; }));
}

bool Report::is_fine(bool is_strict) const {
  return std::ranges::all_of(nodes, [&](const Node& node) {
    if (node.silence) return false;
    return node.is_fine &&
           (!is_strict || (count(node, Severity::warning) == 0 && !groups[node.group].is_odd));
  });
}

std::string Report::names_of(const Members& members) const {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const size_t member : members) names.push_back(nodes[member].name);
  return fold_names(names);
}

std::string name_of(Action action) {
  static constexpr std::array names{"doctor", "verify", "devices"};
  return names.at(static_cast<size_t>(action));
}

std::string name_of(State state) {
  static constexpr std::array names{"answered",   "down",   "busy",       "timed_out",
                                    "unreadable", "failed", "unallocated"};
  return names.at(static_cast<size_t>(state));
}

Message nodes_counted(size_t count) {
  return count == 1 ? msg("fleet.one_node")
                    : msg("fleet.nodes", {{"count", std::to_string(count)}});
}

Message headline_of(const Report& report) {
  const auto faulty =
      std::ranges::count_if(report.nodes, [](const Node& node) { return !node.is_fine; });
  return msg("fleet.headline",
             {{"nodes", words(nodes_counted(report.nodes.size()))},
              {"fine", std::to_string(report.answered() - static_cast<size_t>(faulty))},
              {"faulty", std::to_string(faulty)},
              {"silent", std::to_string(report.nodes.size() - report.answered())}});
}

Message title_of(const Report& report, size_t group) {
  const Message::Arguments arguments{
      {"number", std::to_string(group + 1)},
      {"nodes", words(nodes_counted(report.groups[group].nodes.size()))}};
  return report.groups[group].is_odd ? msg("fleet.odd_group", arguments)
                                     : msg("fleet.group", arguments);
}

std::string value_of(const Group& group, std::string_view fact) {
  const NamedFact* found =
      first_where(group.main_facts, [&](auto& other) { return other.name == fact; });
  return found == nullptr ? "" : found->value;
}

std::vector<std::string> device_headings() {
  return {words(msg("fleet.column_node")),   "#",
          words(msg("fleet.column_device")), words(msg("fleet.column_driver")),
          words(msg("fleet.column_used")),   words(msg("fleet.column_memory")),
          words(msg("fleet.column_load")),   words(msg("fleet.column_temperature")),
          words(msg("fleet.column_power"))};
}

std::vector<std::string> cells_of(const Node& node, const NodeDevice& device) {
  const auto in = [](const char* unit, uint64_t divisor) {
    return [=](uint64_t value) { return std::to_string(value / divisor) + unit; };
  };
  return {node.name,
          cell(device.index, in("", 1)),
          device.name.value_or(device.arch.value_or(device.vendor)),
          device.driver.value_or("-"),
          cell(device.memory_used_bytes, in(" MiB", 1U << 20U)),
          cell(device.memory_bytes, in(" MiB", 1U << 20U)),
          cell(device.load_percent, in("%", 1)),
          cell(device.temperature_celsius, in(" C", 1)),
          cell(device.power_milliwatts, in(" W", 1000))};
}

}  // namespace accelup::fleet
