#include "report/json.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "machine/dll_names.hpp"
#include "machine/names.hpp"
#include "machine/queries.hpp"
#include "machine/rocm_names.hpp"
#include "report/devices_json.hpp"
#include "report/findings_json.hpp"
#include "report/json_values.hpp"
#include "report/pe_report.hpp"
#include "report/wording.hpp"
#include "rules/cuda_needs.hpp"

namespace accelup::json {
namespace {

using json::of;
Json of(const Skipped& skipped);
Json of(const ListedComponent& listed);
Json of(const Candidate& candidate);
Json of(const Library* library);
Json of(const MissingSymbol& missing);
Json of(const MissingVersion& missing);
Json of(const GpuCode& code);
Json of(const Difference& difference);
Json of(const PeSummary::Import& import);
Json of(const PeSummary::Export& exported);

template <class T>
Json list_of(const std::vector<T>& items) {
  return json::list_of(items, [](const T& item) { return of(item); });
}

Json of(const Skipped& skipped) { return {{"id", skipped.id}, {"reason", of(skipped.reason)}}; }

Json of(const ListedComponent& listed) {
  const Component& component = listed.component;
  return {{"name", of(component.name)},
          {"version", of(component.version)},
          {"path", unless_empty(component.path)},
          {"source", of(component.source)},
          {"variant", of(listed.variant)},
          {"used_by", of(listed.used_by)},
          {"hidden", listed.is_hidden}};
}

Json of(const Candidate& candidate) {
  return {{"path", of(candidate.file.path)},
          {"via", name_of(candidate.via)},
          {"real_path", is_assumed(candidate.file) ? Json() : of(candidate.file.real_path)},
          {"version", of(candidate.file.version)},
          {"entry", candidate.position == 0 ? Json() : Json(candidate.position)}};
}

Json of(const Library* library) {
  Json json{{"name", of(library->name)}, {"path", nullptr},    {"via", nullptr},
            {"real_path", nullptr},      {"version", nullptr}, {"entry", nullptr}};
  if (library->found) json.update(of(*library->found));
  if (is_dll_name(library->name))
    json["assumed"] = library->found && is_assumed(library->found->file);
  json.update({{"needed_by", of(library->needed_by)},
               {"at_run_time", library->phase == Phase::gpu_use},
               {"hides", list_of(library->hidden)},
               {"passed_over", of(library->passed_over)},
               {"problem", of(library->damage)}});
  return json;
}

Json of(const MissingSymbol& missing) {
  return {{"symbol", of(missing.symbol)},
          {"version", of(missing.version)},
          {"needed_by", of(missing.needed_by)},
          {"provider", of(missing.provider)}};
}

Json of(const MissingVersion& missing) {
  return {{"version", of(missing.version)},
          {"needed_by", of(missing.needed_by)},
          {"provider", of(missing.provider)}};
}

Json of(const GpuCode& code) {
  Json json{{"sass", Json::array()},
            {"ptx", Json::array()},
            {"gfx", Json::array()},
            {"counts", Json::object()}};
  std::optional<Version> isa;
  for (const GpuTarget& target : code.targets) {
    const char* nvidia_kind = is_ptx(target) ? "ptx" : "sass";
    json[is_amd_target(target) ? "gfx" : nvidia_kind].push_back(target.name);
    json["counts"][target.name] = target.count;
    isa = std::max(isa, target.isa);
  }
  json.update({{"ptx_isa", of(isa)},
               {"toolkit", of(code.toolkit)},
               {"problem", of(code.damage)},
               {"path", unless_empty(code.path)}});
  return json;
}

Json of(const Difference& difference) {
  return {{"fact", of(difference.fact)},
          {"left", of(difference.left)},
          {"right", of(difference.right)}};
}

Json of(const PeSummary::Import& import) {
  return {
      {"name", of(import.dll)}, {"delayed", import.is_delayed}, {"symbols", of(import.symbols)}};
}

Json of(const PeSummary::Export& exported) {
  return {{"name", of(exported.name)},
          {"ordinal", exported.ordinal},
          {"forwarder", of(exported.forwarder)}};
}

Json fields_of(const Inspection& inspected) {
  const EntryPoint& entry = *inspected.entry;
  Json runs_on = Json::object();
  for (const auto& [gpu, fit] : inspected.runs_on) {
    runs_on[escape_stray_bytes(gpu)] = name_of(fit.fit);
  }
  return {{"path", of(entry.path)},
          {"libraries", list_of(inspected.libraries)},
          {"missing_versions", list_of(entry.missing_versions)},
          {"missing_symbols", list_of(entry.missing_symbols)},
          {"gpu_code", of(inspected.own_code != nullptr ? *inspected.own_code : GpuCode())},
          {"library_gpu_code",
           list_of(std::vector(entry.gpu_code.begin() + (inspected.own_code != nullptr ? 1 : 0),
                               entry.gpu_code.end()))},
          {"runs_on", runs_on},
          {"remarks", of(entry.remarks)}};
}

}  // namespace

std::string doctor(const Snapshot& machine, const Diagnosis& diagnosis) {
  Json python;
  if (machine.python.is_known()) {
    python = {{"path", unless_empty(machine.python->interpreter)},
              {"version", of(machine.python->version)},
              {"kind", unless_empty(machine.python->kind)}};
  }
  Json requirements;
  if (const auto needed = host_requirements(machine)) {
    requirements = {{"cuda", of(needed->cuda)},
                    {"oldest_driver", of(needed->oldest_driver)},
                    {"gpus", of(needed->gpus)}};
  }
  return document({{"devices", devices_in(machine)},
                   {"devices_unknown", unknown_devices(machine)},
                   {"python", python},
                   {"components", list_of(list_components(machine))},
                   {"requirements", requirements},
                   {"findings", json::list_of(diagnosis.findings, of_finding)},
                   {"skipped", list_of(diagnosis.skipped)}});
}

std::string inspection(const Inspection& inspected) { return document(fields_of(inspected)); }

std::string inspection(const Inspection& inspected, const PeSummary& pe) {
  Json fields = fields_of(inspected);
  fields["pe"] = {{"arch", of(pe.architecture)},       {"dll", pe.is_dll},
                  {"version", of(pe.version)},         {"file_version", of(pe.file_version)},
                  {"description", of(pe.description)}, {"linker", of(pe.linker)},
                  {"imports", list_of(pe.imports)},    {"exports", list_of(pe.exports)}};
  return document(fields);
}

std::string diff(const std::vector<Difference>& found) {
  return document({{"differences", list_of(found)}});
}

std::string failure(const Error& error) {
  return document({{"error", {{"message", of(error.message)}, {"hint", of(error.hint)}}}});
}

}  // namespace accelup::json
