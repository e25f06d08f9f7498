#include "base/lists.hpp"
#include "base/text.hpp"
#include "checks/verify.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "fleet/engines.hpp"
#include "fleet/gather.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

using fleet::Action;

size_t nodes_at_once(const Options& options) {
  if (options.from) return std::min<size_t>(usable_cores(), 16);
  return std::min<size_t>(options.count.value_or(64), most_programs_at_once());
}

Result<Action> action_of(const Options& options) {
  const std::string word = options.words.empty() ? "doctor" : options.words.front();
  for (const Action action : {Action::doctor, Action::verify, Action::devices}) {
    if (word != name_of(action)) continue;
    if (action != Action::doctor &&
        !(options.selection.only.empty() && options.selection.skip.empty())) {
      return Error{msg("fleet.only_for_doctor")};
    }
    if (options.words.size() < 2) return action;
    if (action != Action::verify || options.from) {
      return Error{msg("complaint.unexpected", {{"word", options.words[1]}}), msg("fleet.usage")};
    }
    const auto checks = list_checks({options.words.begin() + 1, options.words.end()});
    return checks ? Result<Action>(action) : checks.error();
  }
  return Error{msg("fleet.unknown_action", {{"name", word}}), msg("fleet.usage")};
}

fleet::Errand errand_of(const Options& options, Action action) {
  fleet::Errand errand{.arguments = {"snapshot", "--keep-names"},
                       .program = options.remote_program,
                       .limit = in_milliseconds(
                           options.timeout_seconds.value_or(action == Action::verify ? 300 : 30)),
                       .engine_words = options.engine_words,
                       .needs_devices = action != Action::doctor};
  if (action == Action::verify) errand.arguments = options.words;
  if (action == Action::devices) errand.arguments = {"devices"};
  if (action == Action::devices && options.uses_slurm) errand.arguments.emplace_back("--visible");
  append(errand.arguments, focus_flags(action == Action::devices ? Options() : options));
  errand.arguments.emplace_back("--json");
  return errand;
}

Result<fleet::Contacts> contacts_for(const Host& host, const Options& options, Action action) {
  if (options.from) return fleet::contacts_in_folder(host.absolute(*options.from));
  if (!options.uses_slurm && !options.host_file)
    return Error{msg("fleet.no_source"), msg("fleet.usage")};
  const auto courier = fleet::Courier::open(host, errand_of(options, action));
  if (!courier) return courier.error();
  return options.host_file ? fleet::contacts_by_ssh(host, *options.host_file, *courier)
                           : fleet::contacts_by_slurm(host, options.partition, *courier);
}

void show_progress(size_t done, size_t total) {
  if (total > 100 && done % (total / 100) != 0) return;
  write_to(Stream::error, "\r" + words(msg("fleet.progress", {{"done", std::to_string(done)},
                                                              {"total", std::to_string(total)}})));
}

}  // namespace

Result<Answer> run_fleet(const Options& options, text::Style style) {
  const auto action = action_of(options);
  if (!action) return action.error();
  if (auto error = check_selection(options.selection)) return *error;
  const auto host = open_host(std::nullopt);
  if (!host) return host.error();
  auto contacts = contacts_for(*host, options, *action);
  if (!contacts) return contacts.error();
  if (auto error = fleet::narrow(*contacts, options.nodes)) return *error;

  fleet::Gathering how{.question = {*action, options.selection}, .at_once = nodes_at_once(options)};
  if (options.output) how.save_in = host->absolute(*options.output);
  if (can_redraw(Stream::error)) how.on_progress = show_progress;
  const auto report = fleet::gather(*contacts, how);
  if (how.on_progress) write_to(Stream::error, "\r\033[K");
  if (!report) return report.error();

  std::optional<Error> failure;
  if (report->answered() == 0) failure = Error{msg("fleet.none_answered")};
  if (options.wants_json)
    return Answer{fleet::as_json(*report, failure), report->is_fine(options.is_strict), failure};
  return Answer{
      options.format && !failure ? fleet::as_html(*report) : fleet::as_text(*report, style),
      report->is_fine(options.is_strict), failure};
}

}  // namespace accelup::cli
