#include "report/findings_json.hpp"
#include "report/fleet.hpp"

namespace accelup::fleet {
namespace {

using json::Json;
using json::list_of;
using json::of;

Json names_in(const Report& report, const Members& members) {
  return list_of(members,
                 [&](size_t member) { return escape_stray_bytes(report.nodes[member].name); });
}

Json of_device(const NodeDevice& device) {
  return {{"vendor", of(device.vendor)},
          {"index", of(device.index)},
          {"name", of(device.name)},
          {"arch", of(device.arch)},
          {"driver", of(device.driver)},
          {"driver_cuda", of(device.driver_cuda)},
          {"memory_bytes", of(device.memory_bytes)},
          {"memory_used_bytes", of(device.memory_used_bytes)},
          {"load_percent", of(device.load_percent)},
          {"temperature_celsius", of(device.temperature_celsius)},
          {"power_milliwatts", of(device.power_milliwatts)}};
}

Json of_node(const Report& report, const Node& node) {
  Json json{{"name", escape_stray_bytes(node.name)},
            {"state", name_of(node.silence ? node.silence->state : State::answered)},
            {"problem", node.silence ? of(node.silence->why) : Json()},
            {"fine", node.silence ? Json() : Json(node.is_fine)},
            {"group", node.silence ? Json() : Json(node.group)},
            {"findings", list_of(node.causes, [&](size_t cause) {
               return of(report.causes[cause].example.id);
             })}};
  if (report.action == Action::devices) json["devices"] = list_of(node.devices, of_device);
  if (report.action == Action::verify) {
    json["checks"] = {
        {"passed", node.checks[0]}, {"failed", node.checks[1]}, {"skipped", node.checks[2]}};
  }
  return json;
}

Json of_difference(const Difference& difference) {
  return {{"fact", of(difference.fact)},
          {"here", of(difference.here)},
          {"there", of(difference.there)}};
}

Json of_group(const Report& report, const Group& group) {
  Json facts = Json::object();
  for (const NamedFact& fact : group.main_facts)
    facts[escape_stray_bytes(fact.name)] = of(fact.value);
  return {{"nodes", names_in(report, group.nodes)},
          {"odd", group.is_odd},
          {"facts", std::move(facts)},
          {"compared_with", group.compared_with ? Json(*group.compared_with) : Json()},
          {"differences", list_of(group.differences, of_difference)},
          {"more_differences", group.more_differences}};
}

Json of_remarks(const Report& report, const std::vector<Remark>& remarks) {
  return list_of(remarks, [&](const Remark& remark) {
    return Json{{"message", of(remark.text)}, {"nodes", names_in(report, remark.nodes)}};
  });
}

Json of_cause(const Report& report, const Cause& cause) {
  Json json = json::of_finding(cause.example);
  json["nodes"] = names_in(report, cause.nodes);
  json["wordings"] = of_remarks(report, cause.wordings);
  return json;
}

}  // namespace

std::string as_json(const Report& report, const std::optional<Error>& failure) {
  // Filled in place: `document` would copy it, and it can be tens of megabytes.
  Json all{{"schema", 1},         {"action", name_of(report.action)},
           {"nodes", nullptr},    {"groups", nullptr},
           {"findings", nullptr}, {"troubles", of_remarks(report, report.troubles)}};
  if (failure) all["error"] = {{"message", of(failure->message)}, {"hint", of(failure->hint)}};
  all["nodes"] = list_of(report.nodes, [&](const Node& node) { return of_node(report, node); });
  all["groups"] =
      list_of(report.groups, [&](const Group& group) { return of_group(report, group); });
  all["findings"] =
      list_of(report.causes, [&](const Cause& cause) { return of_cause(report, cause); });
  return all.dump(2) + "\n";
}

}  // namespace accelup::fleet
