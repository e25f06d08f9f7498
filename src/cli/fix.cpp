#include <algorithm>

#include "base/text.hpp"
#include "cli/changing.hpp"
#include "cli/machine_source.hpp"
#include "explain/manual.hpp"
#include "fix/course.hpp"
#include "fix/remedies.hpp"
#include "report/fixing.hpp"

namespace accelup::cli {
namespace {

using Status = RemedyStep::Status;

Answer answer_with(FixReport report, const Options& options, text::Style style) {
  if (report.remedies.empty()) {
    report.notes.push_back(options.words.empty()
                               ? msg("mend.nothing_wrong")
                               : msg("mend.not_found", {{"ids", join(options.words, ", ")}}));
  }
  const bool has_error = std::ranges::any_of(report.diagnosis.findings, [&](auto& finding) {
    return finding.severity == Severity::error && fix::is_chosen(finding, options.words);
  });
  const bool has_failed =
      std::ranges::any_of(report.remedies, [](auto& one) { return one.has(Status::failed); });
  return {options.wants_json ? json::fixing(report) : text::fixing(report, style),
          report.is_dry_run || !(has_error || has_failed)};
}

std::optional<Error> check_ids(const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    auto error = check_selection({.only = {id}});
    if (!error) continue;
    if (explain::manual_in("en").find(id) == nullptr) return error;
    return Error{msg("mend.no_rule", {{"id", id}}), msg("explain.see_page", {{"id", id}})};
  }
  return std::nullopt;
}

Result<Answer> advise(const Options& options, text::Style style) {
  const auto machine = obtain_machine(options);
  if (!machine) return machine.error();
  FixReport report{.is_dry_run = true, .diagnosis = diagnose(*machine)};
  report.remedies = fix::plan_remedies(*machine, report.diagnosis, options.words);
  if (!report.remedies.empty()) report.notes.push_back(msg("mend.other_machine"));
  return answer_with(std::move(report), options, style);
}

/// `options` follow the environment that an install goes into.
fix::Operator operator_for(Site& site, Options& options, text::Style style) {
  const auto look = [&](const std::function<void(Variables&)>& correct) {
    return obtain_machine(options, [&](Host host) {
      correct(host.variables);
      return look_inside(options, std::move(host));
    });
  };
  const auto install = [&](std::vector<std::string> specs) -> Result<std::string> {
    const auto destination = find_destination(site, options.name, std::nullopt);
    if (!destination) return destination.error();
    if (auto error = install_as_step(site, options, {.words = std::move(specs)})) return *error;
    options.name = destination->name;
    return destination->name;
  };
  const text::Style plain{style.has_colour && is_terminal(Stream::error)};
  return {
      look,
      [&](const Message& notice) { return get_consent(options, text::summary({{notice}}, {})); },
      [&options, plain](const std::vector<Remedy>& plan) {
        return get_consent(options, text::remedies(plan, plain));
      },
      install};
}

}  // namespace

Result<Answer> run_fix(const Options& options, text::Style style) {
  if (auto error = check_ids(options.words)) return *error;
  if (options.from || options.root || options.given.os) return advise(options, style);
  if (auto error = check_can_ask(options)) return *error;
  const auto site = open_site(options);
  if (!site) return site.error();
  Options current = options;
  auto report =
      fix::run_course(**site, {options.words, options.is_dry_run, options.prefix.has_value()},
                      operator_for(**site, current, style));
  if (!report) return report.error();
  if (auto note = note_on_environment(current)) report->notes.push_back(std::move(*note));
  return answer_with(std::move(*report), options, style);
}

}  // namespace accelup::cli
