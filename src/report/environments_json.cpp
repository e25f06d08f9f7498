#include "report/environments.hpp"
#include "report/json_values.hpp"
#include "report/proof_json.hpp"

namespace accelup::json {
namespace {

Json fields_of(const Environment& environment) {
  const Recipe& recipe = environment.record.recipe;
  const auto package = [](const ListedPackage& one) {
    return Json{{"name", of(one.name)},
                {"version", unless_empty(one.version)},
                {"variant", unless_empty(one.variant)},
                {"sources", of(one.sources)}};
  };
  const auto archive = [](const Artifact& one) {
    return Json{{"name", one.name},
                {"version", unless_empty(one.version)},
                {"package", one.product},
                {"source", name_of(one.source)},
                {"file", unless_empty(one.file)},
                {"sha256", of(one.sha256)},
                {"size", of(one.size)}};
  };
  return {{"name", unless_empty(environment.name)},
          {"generation", environment.generation == 0 ? Json() : Json(environment.generation)},
          {"path", of(environment.root)},
          {"platform", of(recipe.platform)},
          {"python", of(environment.record.python)},
          {"packages", list_of(list_packages(recipe), package)},
          {"archives", list_of(recipe.artifacts, archive)}};
}

}  // namespace

std::string installed(const Proposal& done, bool is_dry_run,
                      const std::optional<Verification>& verification) {
  Json fields = fields_of(done.environment);
  fields.update({{"changed", !done.changes_nothing || !done.mended.empty()},
                 {"dry_run", is_dry_run},
                 {"download_bytes", done.download_bytes()},
                 {"mended", list_of(done.mended, [](auto& one) { return of(one.package); })},
                 {"notes", of(done.notes)},
                 {"licences",
                  list_of(done.licences,
                          [](auto& one) { return Json{{"title", one.title}, {"url", one.url}}; })},
                 {"conflict", nullptr}});
  const bool was_tried = verification && verification->proof;
  fields.update(fields_of_proof(was_tried ? *verification->proof : Proof()));
  if (verification && !was_tried) {
    fields["unproven"].push_back(of(msg("proof.not_verified").because(verification->why_not)));
  }
  fields["verify_command"] = of(verify_command(done.environment));
  return document(fields);
}

std::string environments(const std::vector<Environment>& all) {
  return document({{"environments", list_of(all, [](const Environment& environment) {
                      Json fields = fields_of(environment);
                      fields["default"] = environment.is_default;
                      return fields;
                    })}});
}

std::string summary(const Summary& done) {
  Json fields{{"dry_run", done.is_dry_run}, {"messages", of(done.lines)}};
  for (const auto& [name, text] : done.texts) fields[name] = of(text);
  for (const auto& [name, number] : done.numbers) fields[name] = number;
  for (const auto& [name, list] : done.lists) fields[name] = of(list);
  return document(fields);
}

std::string variables(const std::map<std::string, std::string>& values,
                      const std::vector<Assignment>& assignments) {
  Json changed = Json::object();
  for (const Assignment& assignment : assignments) {
    changed[assignment.name] = assignment.value ? of(values.at(assignment.name)) : Json();
  }
  return document({{"variables", changed}});
}

std::string settings(const std::map<std::string, std::optional<std::string>>& values) {
  Json known = Json::object();
  for (const auto& [key, value] : values) known[key] = of(value);
  return document({{"settings", known}});
}

}  // namespace accelup::json
