#include "fleet/answers.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/ascend.hpp"
#include "machine/snapshot_json.hpp"
#include "paste/paste.hpp"
#include "report/devices.hpp"
#include "report/wording.hpp"

namespace accelup::fleet {
namespace {

using Json = nlohmann::json;

/// Anything that cannot be read is null. Nothing here trusts a node for a field or its type.
Json parsed(std::string_view text) {
  Json json = is_nested_deeper_than(text, snapshot_depth_limit) ? Json()
                                                                : Json::parse(text, nullptr, false);
  return json.is_object() && json.contains("schema") ? std::move(json) : Json();
}

const Json& field(const Json& record, const char* name) {
  static const Json none;
  const auto found = record.find(name);
  return found == record.end() ? none : *found;
}

const Json& list(const Json& record, const char* name) {
  static const Json none = Json::array();
  return field(record, name).is_array() ? field(record, name) : none;
}

std::optional<std::string> text_of(const Json& value) {
  if (!value.is_string()) return std::nullopt;
  return restore_stray_bytes(value.get_ref<const std::string&>());
}

std::optional<std::string> text_in(const Json& record, const char* name) {
  return text_of(field(record, name));
}

std::optional<uint64_t> number_in(const Json& record, const char* name) {
  const Json& value = field(record, name);
  return value.is_number_unsigned() ? std::optional(value.get<uint64_t>()) : std::nullopt;
}

template <class Values>
void add_fact(NodeAnswer& answer, const Message& name, const Values& values) {
  if (values.empty()) return;
  answer.facts.push_back(
      {words_in(Language::english, name), words(name), join({values.begin(), values.end()}, ", ")});
}

void add_devices_fact(NodeAnswer& answer, const std::vector<std::string>& names) {
  add_fact(answer, msg("difference.devices"),
           std::array{names.empty() ? words(msg("fleet.no_devices")) : counted(names)});
}

/// Else two nodes would differ wherever a path has the node's own name, or another user's.
void drop_own_names(std::vector<NamedFact>& facts, const System& system) {
  for (NamedFact& fact : facts) {
    if (system.home.size() > 1 && contains(fact.value, system.home))
      fact.value = replace_all(fact.value, system.home + "/", "~/");
    if (!system.host_name.empty() && contains(fact.value, system.host_name)) {
      fact.value = replace_all(fact.value, "/" + system.host_name + "/", "/HOST/");
    }
  }
}

NodeAnswer diagnosed(const Snapshot& machine, const Selection& selection) {
  Diagnosis diagnosis = diagnose(machine, selection);
  NodeAnswer answer{
      .is_fine = diagnosis.count(Severity::error) == 0,
      .facts = facts_of(machine, diagnosis.findings, current_language(), Comparing::nodes),
      .findings = std::move(diagnosis.findings)};
  drop_own_names(answer.facts, machine.system);
  return answer;
}

bool is_grave(std::string_view alarm) { return is_one_of(alarm, {"major", "critical"}); }

NodeDevice device_in(const Json& record) {
  const Json& readings = field(record, "readings");
  return {text_in(record, "vendor").value_or(""),
          number_in(record, "index"),
          text_in(record, "name"),
          text_in(record, "arch"),
          text_in(record, "driver"),
          text_in(record, "driver_cuda"),
          number_in(record, "memory_bytes"),
          number_in(readings, "memory_used_bytes"),
          number_in(readings, "load_percent"),
          number_in(readings, "temperature_celsius"),
          number_in(readings, "power_milliwatts")};
}

NodeAnswer listed(const Json& document) {
  NodeAnswer answer;
  std::vector<std::string> names;
  std::set<std::string> drivers;
  std::set<std::string> memories;
  std::set<std::string> modes;
  for (const Json& record : list(document, "devices")) {
    const NodeDevice& device = answer.devices.emplace_back(device_in(record));
    const std::string name =
        device.name.value_or(text_in(record, "pci_id").value_or(device.vendor));
    names.push_back(device.arch && device.arch != name ? name + " (" + *device.arch + ")" : name);
    if (device.driver) drivers.insert(*device.driver);
    if (device.memory_bytes) memories.insert(size_text(*device.memory_bytes));
    const Json& readings = field(record, "readings");
    if (field(readings, "is_ecc_on") == true) modes.emplace("ECC");
    if (field(readings, "is_partitioned") == true) modes.emplace("MIG");
    if (auto mode = text_in(readings, "compute_mode"); mode && mode != "default")
      modes.insert(*mode);
    const std::string label = name + " #" + std::to_string(device.index.value_or(0));
    const auto bound = text_in(record, "kernel_driver");
    if (bound == "vfio-pci") {
      modes.insert(*bound);
    } else if (text_in(record, "pci_id") && field(record, "granted") != false &&
               (bound ? device.vendor == "nvidia" && bound != "nvidia" : !device.driver)) {
      answer.troubles.push_back(words(msg("fleet.no_driver", {{"device", label}})));
    }
    if (auto problem = text_in(readings, "problem"))
      answer.troubles.push_back(words(as_said(label).because(as_said(*problem))));
    if (number_in(readings, "uncorrected_errors") > 0U)
      answer.troubles.push_back(words(msg("fleet.memory_errors", {{"device", label}})));
    if (is_grave(text_in(readings, "health").value_or(""))) {
      answer.troubles.push_back(words(msg("fleet.alarm", {{"device", label}})));
    }
  }
  for (const char* name : {"problem", "devices_unknown"}) {
    if (auto problem = text_in(document, name)) answer.troubles.push_back(std::move(*problem));
  }
  add_fact(answer, msg("difference.driver"), drivers);
  add_devices_fact(answer, names);
  add_fact(answer, msg("fleet.fact_memory"), memories);
  add_fact(answer, msg("fleet.fact_modes"), modes);
  answer.is_fine = answer.troubles.empty();
  return answer;
}

/// A snapshot has no readings, but it keeps the chips' alarms.
NodeAnswer listed_from(Snapshot machine) {
  const auto ascend = machine.ascend;
  NodeAnswer answer = listed(parsed(json::devices(list_devices(std::move(machine)))));
  if (!ascend) return answer;
  for (const ChipAlarm& alarm : ascend->alarms) {
    if (!is_grave(alarm.level)) continue;
    answer.troubles.push_back(words(msg("fleet.alarm", {{"device", "Ascend #" + alarm.chip}})));
    answer.is_fine = false;
  }
  return answer;
}

Finding finding_in(const Json& record) {
  Finding finding{.id = text_in(record, "id").value_or(""),
                  .message = as_said(text_in(record, "message").value_or(""))};
  for (const Severity severity : {Severity::warning, Severity::error}) {
    if (text_in(record, "severity") == name_of(severity)) finding.severity = severity;
  }
  for (const Json& line : list(record, "evidence"))
    finding.shown_by(as_said(text_of(line).value_or("")));
  for (const Json& step : list(record, "fix"))
    finding.fixed_by(FixStep{.text = as_said(text_in(step, "text").value_or(""))});
  return finding;
}

NodeAnswer verified(const Json& document) {
  NodeAnswer answer{.is_fine = field(document, "verified") == true};
  const std::array<std::pair<std::string, Message>, 3> statuses{
      {{"passed", msg("fleet.passed")}, {"failed", msg("fleet.failed")}, {"skipped", {}}}};
  std::map<std::string, std::string> devices;
  std::map<std::string, std::set<std::string>> outcomes;
  std::vector<std::string> ids;
  for (const Json& check : list(document, "checks")) {
    const std::string id = text_in(check, "id").value_or("");
    if (const auto name = text_in(check, "device_name"))
      devices[text_in(check, "device").value_or("")] = *name;
    const auto* status =
        first_where(statuses, [&](auto& known) { return text_in(check, "status") == known.first; });
    if (status == nullptr) continue;
    ++answer.checks.at(static_cast<size_t>(status - statuses.data()));
    if (status->first == "skipped") continue;
    const Json& files = list(check, "files");
    const auto version = files.empty() ? std::nullopt : text_in(files.front(), "version");
    if (!outcomes.contains(id)) ids.push_back(id);
    outcomes[id].insert(words(status->second) + (version ? " (" + *version + ")" : ""));
  }
  std::vector<std::string> names;
  for (const auto& [id, name] : devices) {
    if (!id.starts_with("cpu")) names.push_back(name);
  }
  add_devices_fact(answer, names);
  for (const std::string& id : ids)
    add_fact(answer, msg("fleet.fact_check", {{"id", id}}), outcomes[id]);
  for (const Json& record : list(document, "findings"))
    answer.findings.push_back(finding_in(record));
  for (const Json& line : list(document, "unproven"))
    answer.troubles.push_back(text_of(line).value_or(""));
  return answer;
}

}  // namespace

Message as_said(std::string_view text) {
  constexpr size_t longest = 2000;
  return msg("difference.named", {{"name", std::string(text.substr(0, longest))}});
}

std::optional<Error> error_in(std::string_view text) {
  // Spares a second parse of each snapshot.
  if (!contains(text.substr(0, 64), "\"error\"")) return std::nullopt;
  const Json document = parsed(text);
  const auto message = text_in(field(document, "error"), "message");
  if (!message) return std::nullopt;
  const auto hint = text_in(field(document, "error"), "hint");
  return Error{as_said(*message), hint ? std::optional(as_said(*hint)) : std::nullopt};
}

Result<NodeAnswer, Silence> read_answer(const Question& question, std::string_view text) {
  if (const auto error = error_in(text)) return Silence{State::failed, error->message};
  if (question.action != Action::doctor && !contains(text, "\"accelup-snapshot\"")) {
    const Json document = parsed(text);
    if (question.action == Action::devices && field(document, "devices").is_array())
      return listed(document);
    if (question.action == Action::verify && field(document, "verified").is_boolean())
      return verified(document);
  }
  if (question.action == Action::verify)
    return Silence{State::unreadable, msg("fleet.not_a_proof")};
  auto machine = read_machine(text);
  if (!machine)
    return Silence{State::unreadable, msg("fleet.unreadable").because(machine.error().message)};
  if (question.action == Action::doctor) return diagnosed(*machine, question.selection);
  return listed_from(std::move(*machine));
}

}  // namespace accelup::fleet
