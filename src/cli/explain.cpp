#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "explain/log_reader.hpp"
#include "host/streaming.hpp"
#include "report/explanation.hpp"
#include "report/manual.hpp"

namespace accelup::cli {
namespace {

using explain::LogReader;
using explain::ManualPage;

Answer show_index(const Options& options, text::Style style) {
  if (options.wants_json) return {json::manual_index()};
  return {options.format ? markdown::whole_manual() : text::manual_index(style)};
}

/// For a word that names no file.
Result<Answer> show_page(const std::string& word, Error as_file, const Options& options,
                         text::Style style) {
  const auto& pages = current_manual().pages;
  const auto distance = [typed = to_lower(word.substr(0, 100))](const ManualPage& page) {
    return edit_distance(typed, page.id);
  };
  const ManualPage& nearest = *std::ranges::min_element(pages, {}, distance);
  if (distance(nearest) > 0) {
    as_file.hint = distance(nearest) <= nearest.id.size() / 3
                       ? msg("usage.did_you_mean", {{"name", nearest.id}})
                       : msg("explain.file_or_id");
    return as_file;
  }
  if (options.wants_json) return Answer{json::manual_page(nearest)};
  return Answer{options.format ? markdown::manual_page(nearest)
                               : text::manual_page(nearest, style)};
}

/// Its output goes on to standard error, which leaves standard output to the explanation.
Result<bool> run_and_read(const Options& options, LogReader& reader) {
  auto host = open_host(std::nullopt);
  if (!host) return host.error();
  if (auto error = enter_environment(options, *host)) return *error;
  Command command{options.words, host->variables};
  std::string& name = command.words.front();
  if (!contains_any(name, {"/", host->is_windows ? "\\" : "/"})) {
    const auto program = host->find_program(name);
    if (!program) return Error{msg("run.not_found", {{"name", name}})};
    name = *program;
  }
  const auto finished = stream_program(command, [&](std::string_view bytes) {
    write_to(Stream::error, bytes);
    reader.read(bytes);
    return true;
  });
  if (!finished) return finished.error();
  // Windows tells of a missing DLL by the status alone.
  if (finished->signal) reader.read("\n" + *finished->signal + "\n");
  return finished->is_success;
}

std::optional<Error> check_usage(const Options& options) {
  const bool has_file = !options.files.empty();
  const bool has_command = !options.words.empty();
  if ((has_file && has_command) || (options.wants_list && (has_file || has_command))) {
    return Error{msg("explain.one_source"), msg("explain.example")};
  }
  if (options.wants_list || has_command) return std::nullopt;
  if (!has_file && is_terminal(Stream::input)) {
    return Error{msg("explain.no_log"), msg("explain.example")};
  }
  if (options.from == "-" && (!has_file || options.files.front() == "-")) {
    return Error{msg("explain.input_twice")};
  }
  return std::nullopt;
}

Result<Answer> answer_for(const explain::LogFacts& log, std::optional<bool> has_succeeded,
                          const Options& options, text::Style style) {
  std::optional<Snapshot> machine;
  // A machine that was named is read in any case, so that a wrong name is not passed over.
  if (!options.reads_log_only && (!log.clues.empty() || options.from || options.root)) {
    std::vector<std::string> missed;
    for (const explain::Clue& clue : log.clues) {
      if (!clue.library.empty()) add_once(missed, clue.library);
    }
    auto obtained = obtain_machine(
        options, [&](Host host) { return look_inside(options, std::move(host), missed); });
    if (!obtained) return obtained.error();
    machine = std::move(*obtained);
  }
  const auto found = explain::judge(log, machine ? &*machine : nullptr);
  return Answer{options.wants_json ? json::explanation(found, has_succeeded)
                                   : text::explanation(found, style, has_succeeded),
                !found.causes.empty() || has_succeeded.value_or(false)};
}

}  // namespace

Result<Answer> run_explain(const Options& options, text::Style style) {
  if (auto error = check_usage(options)) return *error;
  if (options.wants_list) return show_index(options, style);
  const Error format_misplaced{msg("explain.format_is_for_pages")};
  LogReader reader(utf8_from_gbk);
  if (!options.words.empty()) {
    if (options.format) return format_misplaced;
    const auto has_succeeded = run_and_read(options, reader);
    if (!has_succeeded) return has_succeeded.error();
    return answer_for(reader.finish(), *has_succeeded, options, style);
  }
  const std::string name = options.files.empty() ? "-" : options.files.front();
  const auto failure = stream_input(name, [&](std::string_view bytes) {
    reader.read(bytes);
    return !options.format;
  });
  if (!failure) {
    if (options.format) return format_misplaced;
    return answer_for(reader.finish(), std::nullopt, options, style);
  }
  const Error unreadable{describe(*failure, name)};
  if (*failure != IoError::not_found && *failure != IoError::is_folder) return unreadable;
  // People paste the error itself in place of a file's name.
  reader.read(contains(name, " ") && !options.format ? name : "");
  if (const auto log = reader.finish(); !log.clues.empty())
    return answer_for(log, std::nullopt, options, style);
  return show_page(name, unreadable, options, style);
}

}  // namespace accelup::cli
