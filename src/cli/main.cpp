#include <algorithm>
#include <exception>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/language.hpp"
#include "host/worker.hpp"
#include "models/engine.hpp"
#include "report/ascii_json.hpp"
#include "report/json.hpp"
#include "report/language.hpp"
#include "report/wording.hpp"
#include "store/catalog_file.hpp"

namespace accelup::cli {
namespace {

enum Status : uint8_t { fine = 0, answer_is_no = 1, could_not = 2 };

bool has_colour(Stream stream) {
  return can_redraw(stream) && current_variables()["NO_COLOR"].empty();
}

bool prints_json(const Options& options) {
  return options.wants_json || (options.command == "snapshot" && options.format != "markdown") ||
         (options.command == "catalog" && has(options.words, "export"));
}

/// PowerShell reads a pipe in the console's code page, where UTF-8 can swallow a quote.
std::string safe_in_a_pipe(std::string document) {
  return runs_on_windows() || uses_gbk() ? json::in_ascii(std::move(document)) : document;
}

Result<Answer> answer(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == completion_argument) {
    use_users_encoding(false);
    return Answer{completions_for({arguments.begin() + 1, arguments.end()})};
  }
  const auto parsed = parse_arguments(arguments);
  const Options* given = parsed ? std::get_if<Options>(&*parsed) : nullptr;
  use_users_encoding(given != nullptr &&
                     (prints_json(*given) || is_one_of(given->command, {"env", "man"}) ||
                      given->format == "html"));
  if (!parsed) return parsed.error();
  if (const Help* help = std::get_if<Help>(&*parsed)) return Answer{help->text};
  const auto& options = std::get<Options>(*parsed);
  const std::map<std::string, decltype(&run_doctor)> commands{
      {"bench", run_bench},     {"bundle", run_bundle},     {"catalog", run_catalog},
      {"config", run_config},   {"devices", run_devices},   {"diff", run_diff},
      {"doctor", run_doctor},   {"env", run_env},           {"gc", run_gc},
      {"inspect", run_inspect}, {"install", run_install},   {"list", run_list},
      {"plan", run_plan},       {"remove", run_remove},     {"run", run_run},
      {"setup", run_setup},     {"snapshot", run_snapshot}, {"sync", run_sync},
      {"top", run_top},         {"undo", run_undo},         {"use", run_use},
      {"verify", run_verify},   {"explain", run_explain},   {"fix", run_fix},
      {"build", run_build},     {"model", run_model},       {"fleet", run_fleet},
      {"serve", run_serve},     {"man", run_man},           {"completions", run_completions},
  };
  auto outcome =
      commands.at(options.command)(options, {has_colour(Stream::output), options.is_verbose});
  if (outcome && prints_json(options)) outcome->output = safe_in_a_pipe(std::move(outcome->output));
  return outcome;
}

Status fail(const Error& error, bool wants_json) {
  if (wants_json) write_to(Stream::output, safe_in_a_pipe(json::failure(error)));
  write_to(Stream::error, text::failure(error, {.has_colour = has_colour(Stream::error)}));
  return could_not;
}

Status run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 2 && arguments[0] == worker_argument) {
    if (arguments[1] == models::worker_job) models::serve();
    run_as_worker(arguments[1]);
  }
  use_users_language();
  use_updated_catalog();
  // What follows `--` is another program's.
  const auto own_end = std::ranges::find(arguments, "--");
  const bool wants_json = std::find(arguments.begin(), own_end, "--json") != own_end;
  try {
    const auto outcome = answer(arguments);
    if (!outcome) return fail(outcome.error(), wants_json);
    if (outcome->failure) {
      write_to(wants_json ? Stream::output : Stream::error, outcome->output);
      return fail(*outcome->failure, false);
    }
    if (!write_to(Stream::output, outcome->output)) return fail({msg("usage.cannot_write")}, false);
    return outcome->is_fine ? fine : answer_is_no;
  } catch (const std::exception& error) {
    return fail({msg("usage.internal", {{"detail", error.what()}}), msg("usage.internal_hint")},
                wants_json);
  }
}

}  // namespace
}  // namespace accelup::cli

int main(int count, char** words) {
  using namespace accelup;
  const std::vector<std::string> arguments = current_arguments(count, words);
  const cli::Status status = cli::run(arguments);
  if (arguments.empty()) keep_own_window_open(accelup::words(msg("usage.press_enter")));
  return status;
}
