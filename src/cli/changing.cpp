#include "cli/changing.hpp"

#include "base/text.hpp"
#include "cli/progress_display.hpp"
#include "cli/proving.hpp"
#include "cli/request.hpp"
#include "install/choosing.hpp"
#include "install/entering.hpp"
#include "install/platform.hpp"
#include "install/remembering.hpp"
#include "machine/queries.hpp"
#include "report/page.hpp"
#include "report/plan_text.hpp"
#include "report/wording.hpp"
#include "store/home.hpp"

namespace accelup::cli {
namespace {

Result<std::unique_ptr<Site>> make_site(const Options& options, bool is_locked) {
  auto host = open_host(std::nullopt);
  auto home = host ? find_home(*host) : host.error();
  auto config = home ? load_config(*host) : home.error();
  if (!config) return config.error();
  Listener listener{
      [](const Message& line) { write_to(Stream::error, Page(false).add(line).end_line().text()); },
      progress_display, is_terminal(Stream::error)};
  auto site = std::make_unique<Site>(std::move(*host), std::move(*home), std::move(*config),
                                     std::move(listener));
  if (options.mirror) {
    auto mirror = checked_setting(site->host, "mirror", *options.mirror);
    if (!mirror) return mirror.error();
    if (!transfer::is_url(*mirror) && !disk::files().is_folder(*mirror)) {
      return Error{msg("source.no_mirror", {{"path", *mirror}}), msg("config.takes_location")};
    }
    site->mirror = std::move(*mirror);
  }
  site->trusts_mirror = options.trusts_mirror;
  if (auto error = is_locked ? site->lock() : std::nullopt) return *error;
  catch_up(*site);
  return site;
}

}  // namespace

Result<std::unique_ptr<Site>> open_site_unlocked(const Options& options) {
  return make_site(options, false);
}

Result<std::unique_ptr<Site>> open_site(const Options& options) {
  return make_site(options, !options.is_dry_run);
}

std::optional<Error> check_can_ask(const Options& options) {
  if (options.has_consent || options.is_dry_run || is_terminal(Stream::input)) return std::nullopt;
  return Error{msg("consent.no_terminal", {{"command", options.command}}), msg("consent.hint")};
}

bool is_agreed() {
  write_to(Stream::error, words(msg("consent.question")) + " ");
  return is_one_of(to_lower(trim(as_utf8(read_typed_line()))), {"y", "yes", "是", "好", "ｙ"});
}

std::optional<Error> get_consent(const Options& options, const std::string& what) {
  write_to(Stream::error, what);
  if (options.has_consent || !is_terminal(Stream::input)) return std::nullopt;
  if (is_agreed()) return std::nullopt;
  return Error{msg("consent.refused")};
}

Answer answer_with(const Summary& done, const Options& options, text::Style style) {
  return {options.wants_json ? json::summary(done) : text::summary(done, style)};
}

Answer answer_with(const Conflict& conflict, const Options& options, text::Style style) {
  return {options.wants_json ? json::plan(conflict) : text::conflict(conflict, style), false};
}

Result<Snapshot> target_for(Options& options, const Destination& destination) {
  const Record record = destination.present ? destination.present->record : Record();
  const std::string& platform = record.recipe.platform;
  if (!platform.empty() && !options.given.architecture && !options.from &&
      options.command != "sync" && architecture_of(platform) != current_processor().architecture) {
    options.given.architecture = architecture_of(platform);
  }
  const auto look = [&] {
    Options looking = options;
    // With --from the packages still go into a Python here, which the snapshot knows nothing of.
    if (!looking.focus.python && record.python && disk::files().exists(*record.python)) {
      looking.focus.python = record.python;
    }
    return obtain_target(looking);
  };
  auto machine = look();
  const bool is_undescribed = options.given.gpus.empty() && !options.given.driver && !options.from;
  if (!machine || !is_undescribed || !cuda_devices(*machine).empty() ||
      (record.gpus.empty() && !record.driver)) {
    return machine;
  }
  options.given.gpus = record.gpus;
  options.given.driver = record.driver;
  return look();
}

Circumstances circumstances_of(const Options& options, const Snapshot& machine) {
  Circumstances circumstances{
      .python = options.focus.python, .gpus = options.given.gpus, .driver = options.given.driver};
  if (machine.python.is_known()) circumstances.python_version = machine.python->version;
  if (options.given.python_version)
    circumstances.python_version = Version::parse(*options.given.python_version);
  return circumstances;
}

Result<Answer> settle(Site& site, const Destination& destination, Resolution resolution,
                      const Circumstances& circumstances, const Options& options, text::Style style,
                      const std::function<std::optional<Error>(const Recipe&)>& on_done,
                      const std::function<Verification(const Environment&)>& try_it) {
  const std::string memory = resolution.memory;
  auto proposal = propose(site, destination, std::move(resolution), circumstances);
  if (!proposal) return proposal.error();
  if (options.is_dry_run) {
    return Answer{options.wants_json ? json::installed(*proposal, true, std::nullopt)
                                     : text::proposal(*proposal, style)};
  }
  if (proposal->runs_installers && !options.has_consent && !is_terminal(Stream::input)) {
    return Error{msg("installer.no_consent"), msg("consent.hint")};
  }
  if (!proposal->changes_nothing && !options.is_settled) {
    const text::Style plain{style.has_colour && is_terminal(Stream::error)};
    if (auto error = get_consent(options, text::proposal(*proposal, plain))) return *error;
  }
  if (auto error = carry_out(site, *proposal, circumstances, options.command)) return *error;
  const Recipe& recipe = proposal->environment.record.recipe;
  remember(site, memory, recipe);
  if (auto error = on_done ? on_done(recipe) : std::nullopt) return *error;
  std::optional<Verification> verification;
  // Asking again for what is there stays instant, but `setup` promises a proof.
  if (try_it && (!proposal->changes_nothing || options.command == "setup")) {
    verification = try_it(proposal->environment);
  }
  return Answer{options.wants_json ? json::installed(*proposal, false, verification)
                                   : text::installed(*proposal, verification, style),
                !verification || !verification->proof || verification->proof->holds()};
}

Result<Answer> change_environment(Options options, Wishes wishes, text::Style style) {
  if (auto error = check_can_ask(options)) return *error;
  const auto site = open_site(options);
  if (!site) return site.error();
  return change_environment(**site, std::move(options), std::move(wishes), style);
}

Result<Answer> change_environment(Site& site, Options options, Wishes wishes, text::Style style) {
  const auto destination = find_destination(site, options.name, options.prefix);
  if (!destination) return destination.error();
  if (destination->present && !site.mirror) site.mirror = destination->present->record.mirror;
  const auto machine = target_for(options, *destination);
  auto request = machine ? request_from(options, site.config, {}) : machine.error();
  if (!request) return request.error();

  wishes.folder = site.host.folder;
  const Recipe before = destination->recipe();
  const std::string platform =
      wishes.removals.empty() || !destination->present ? platform_of(*machine) : before.platform;
  const auto order = make_order(site, wishes, std::move(*request), platform, before);
  auto resolved = order ? resolve(site, *machine, *order, before) : order.error();
  if (!resolved) return resolved.error();
  if (const auto* conflict = std::get_if<Conflict>(&*resolved))
    return answer_with(*conflict, options, style);
  Resolution resolution = std::get<Resolution>(std::move(*resolved));
  if (!options.name && !options.prefix) {
    const auto taken = choose_environment(site.host, std::nullopt, std::nullopt);
    if (taken && taken->name != destination->name) {
      resolution.plan.notes.push_back(
          msg("install.not_the_usual", {{"name", shell_quoted(taken->name)}}));
    }
  }
  std::function<Verification(const Environment&)> try_it;
  if (wishes.removals.empty()) {
    try_it = [&](const Environment& done) {
      return prove_installed(site.host, options, *machine, done);
    };
  }
  return settle(site, *destination, std::move(resolution), circumstances_of(options, *machine),
                options, style, {}, try_it);
}

std::optional<Error> install_as_step(Site& site, Options options, Wishes wishes) {
  const std::string specs = join(wishes.words, " ");
  options.words = wishes.words;
  options.wants_json = false;
  options.skips_verify = true;
  options.focus.program.reset();
  const auto answer = change_environment(site, std::move(options), std::move(wishes), {});
  if (!answer) return answer.error();
  if (answer->is_fine) return std::nullopt;
  write_to(Stream::error, answer->output);
  return Error{msg("mend.no_plan", {{"specs", specs}})};
}

}  // namespace accelup::cli
