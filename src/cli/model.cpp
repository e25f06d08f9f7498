#include <set>
#include <span>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "cli/changing.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "cli/progress_display.hpp"
#include "environment/activation.hpp"
#include "host/disk.hpp"
#include "install/entering.hpp"
#include "models/comparing.hpp"
#include "models/converting.hpp"
#include "models/npy.hpp"
#include "models/shelf.hpp"
#include "report/environments.hpp"
#include "report/models.hpp"

namespace accelup::cli {
namespace {

/// With the variables of the environment that is named or usual, and that environment's Python.
Result<Host> enter(const Site& site, Options& options) {
  Host host = site.host;
  const auto environment = choose_environment(host, options.name, options.prefix);
  if (!environment)
    return options.name || options.prefix ? environment.error() : Result<Host>(host);
  // An active Python is the user's choice, unless the environment was named.
  const bool is_active = !options.name && !options.prefix &&
                         (host.variable("VIRTUAL_ENV") || host.variable("CONDA_PREFIX"));
  const auto& own = environment->record.python;
  if (!options.focus.python && own && !is_active && host.files->exists(*own))
    options.focus.python = own;
  const auto assignments = assignments_for(host, *environment, options.focus.python);
  if (!assignments) return assignments.error();
  host.variables = assigned(host.variables, *assignments);
  return host;
}

Result<Answer> pull(Site& site, const Options& options, text::Style style) {
  const auto lock = disk::Lock::acquire(site.home + "/models.lck",
                                        [&] { site.listener.tell(msg("install.waiting")); });
  if (!lock) return lock.error();
  const auto file = models::Shelf{site.host, site.home}.pull(
      options.words.at(1), options.mirror ? site.mirror : std::nullopt, site.settings,
      progress_display(msg("model.use_endpoint")));
  if (!file) return file.error();
  return answer_with(
      Summary{.lines = {msg("model.pulled", {{"path", *file}})}, .texts = {{"path", *file}}},
      options, style);
}

Result<Answer> convert(const Host& host, const std::string& model, const Options& options,
                       text::Style style) {
  const auto graph = models::read_onnx(model);
  const auto machine =
      graph ? obtain_machine(options,
                             [&](const Host&) { return collect_snapshot(host, options.focus); })
            : graph.error();
  const auto conversion =
      machine ? models::plan_conversion(host, *machine, *graph, options.model, options.output)
              : machine.error();
  if (!conversion) return conversion.error();
  const std::string command =
      host.is_windows ? powershell_line(conversion->words) : shell_line(conversion->words);
  Summary summary{.lines = conversion->notes,
                  .texts = {{"path", conversion->output}, {"command", command}},
                  .lists = {{"words", conversion->words}}};
  summary.is_dry_run = options.is_dry_run;
  summary.lines.push_back(msg("model.command", {{"command", command}}));
  if (options.is_dry_run) {
    if (!conversion->has_tool)
      summary.lines.push_back(msg("model.no_tool", {{"name", conversion->tool}}));
    return answer_with(summary, options, style);
  }
  const auto show = [&](std::string_view bytes) {
    if (options.is_verbose) write_to(Stream::error, bytes);
  };
  if (auto error = models::convert(host, *conversion, show)) return *error;
  summary.lines.push_back(msg("model.converted", {{"path", conversion->output}}));
  return answer_with(summary, options, style);
}

std::optional<Error> take_outputs(const Host& host, const Options& options,
                                  const models::Graph& graph, models::Execution& done) {
  std::set<std::string> taken;
  for (const models::Produced& output : done.outputs) {
    const Tensor tensor = output.load();
    TensorSummary& summary = done.run.outputs.emplace_back(models::summarise(tensor));
    if (!options.output) continue;
    std::string name = tensor.name.substr(0, 200);
    std::ranges::replace_if(name, [](char c) { return contains("/\\:*?\"<>|", {&c, 1}); }, '_');
    while (!taken.insert(to_lower(name)).second) name += "_";
    summary.file = path::join(host.absolute(*options.output), name + ".npy");
    if (auto error = disk::replace_file(summary.file, models::npy_of(tensor))) return error;
  }
  for (const std::string& name : graph.outputs) {
    if (std::ranges::count(done.outputs, name, &models::Produced::name) == 0)
      done.run.notes.push_back(msg("model.output_type", {{"name", name}}));
  }
  return std::nullopt;
}

Result<Answer> run(models::Runner& runner, const std::string& model, const Options& options,
                   text::Style style) {
  const Host& host = runner.runtimes().host();
  if (options.model.trace &&
      host.files->resolved(host.absolute(*options.model.trace)) == host.files->resolved(model))
    return Error{msg("model.would_overwrite", {{"path", model}})};
  const auto& devices = options.model.devices;
  const auto target = runner.runtimes().choose(
      devices.empty() ? std::nullopt : std::optional(devices.front()), model);
  const auto graph = target ? runner.describe(model) : target.error();
  const auto inputs = graph ? models::feed(host, *graph, options.model) : graph.error();
  if (!inputs) return inputs.error();
  auto done = runner.execute(*graph, *inputs, *target, options.words.front() == "profile");
  if (!done) return done.error().error;
  if (auto error = take_outputs(host, options, *graph, *done)) return *error;
  if (const auto& trace = options.model.trace) {
    if (auto error = disk::replace_file(host.absolute(*trace), json::chrome_trace(done->run)))
      return *error;
  }
  return Answer{options.wants_json ? json::model_run(done->run)
                                   : text::model_run(done->run, style)};
}

Result<Answer> compare(models::Runner& runner, const std::vector<std::string>& files,
                       const Options& options, text::Style style) {
  // One device is held against the CPU, unless it is the models that differ.
  std::vector<std::optional<std::string>> devices(options.model.devices.begin(),
                                                  options.model.devices.end());
  if (devices.empty()) devices.emplace_back();
  if (devices.size() == 1)
    devices.insert(devices.begin(),
                   files.size() == 1 || !devices.front() ? "cpu" : devices.front());
  if (files.size() == 2 && !devices.back()) devices.back() = "cpu";
  const auto left = runner.runtimes().choose(devices.front(), files.front());
  const auto right = left ? runner.runtimes().choose(devices.back(), files.back()) : left;
  if (!right) return right.error();
  if (files.size() == 1 && options.model.devices.size() < 2 && left->name == right->name)
    return Error{msg("model.two_devices")};
  const auto compared = models::compare(runner, files.front(), *left, files.back(), *right);
  if (!compared) return compared.error();
  return Answer{
      options.wants_json ? json::comparison(*compared) : text::comparison(*compared, style),
      compared->agrees()};
}

std::optional<Error> check_usage(const Options& options) {
  const std::string action = options.words.empty() ? "" : options.words.front();
  const models::Request& request = options.model;
  const size_t most = action == "compare" ? 2 : 1;
  if (!is_one_of(action, {"pull", "run", "compare", "profile", "convert"}) ||
      options.words.size() < 2 || options.words.size() > most + 1)
    return Error{msg("model.what"),
                 msg("model.example", {{"names", join(models::known_models(), ", ")}})};
  if (request.devices.size() > most)
    return Error{msg("model.too_many_devices", {{"action", action}})};
  if (action == "convert" && !request.format) return Error{msg("model.which_format")};
  for (const auto& [name, is_given, owner] :
       {std::tuple("--layers", request.wants_layers, "compare"),
        {"--trace", request.trace.has_value(), "profile"},
        {"--runs", request.runs.has_value(), "profile"},
        {"--to", request.format.has_value(), "convert"},
        {"--dry-run", options.is_dry_run, "convert"},
        {"--gpu", !options.given.gpus.empty(), "convert"}}) {
    if (is_given && action != owner)
      return Error{msg("model.only_for", {{"option", name}, {"action", owner}})};
  }
  const bool runs_it = is_one_of(action, {"run", "profile", "compare"});
  if (options.timeout_seconds && !runs_it)
    return Error{
        msg("model.only_for", {{"option", "--timeout"}, {"action", "run, profile, compare"}})};
  if (options.output && is_one_of(action, {"pull", "compare"}))
    return Error{
        msg("model.only_for", {{"option", "--output"}, {"action", "run, profile, convert"}})};
  for (const size_t count : {request.mean.size(), request.deviation.size()}) {
    if (count == 2 || count > 3) return Error{msg("model.colour_count")};
  }
  if (has(request.deviation, 0.0) || !(request.tolerance >= 0))
    return Error{msg("model.bad_number")};
  return std::nullopt;
}

}  // namespace

Result<Answer> run_model(const Options& options, text::Style style) {
  if (auto error = check_usage(options)) return *error;
  const std::string& action = options.words.front();
  Options chosen = options;
  const auto site = open_site_unlocked(options);
  if (!site) return site.error();
  if (action == "pull") return pull(**site, options, style);
  if (chosen.model.precision == "auto") chosen.model.precision.reset();
  std::vector<std::string> files;
  for (const std::string& word : std::span(options.words).subspan(1)) {
    auto file = models::Shelf{(*site)->host, (*site)->home}.find(word);
    if (!file) return file.error();
    files.push_back(std::move(*file));
  }
  const auto host = enter(**site, chosen);
  if (!host) return host.error();
  if (action == "convert") return convert(*host, files.front(), chosen, style);

  // Devices round differently when left to themselves, which would hide a real difference.
  if (action == "compare" && !options.model.precision) chosen.model.precision = "f32";
  const std::chrono::milliseconds limit(
      static_cast<int64_t>(options.timeout_seconds.value_or(3600) * 1000));
  auto runtimes = models::Runtimes::of(*host, chosen.focus.python);
  auto runner =
      runtimes ? models::Runner::open(std::move(*runtimes), chosen.model, limit) : runtimes.error();
  if (!runner) return runner.error();
  return action == "compare" ? compare(*runner, files, chosen, style)
                             : run(*runner, files.front(), chosen, style);
}

}  // namespace accelup::cli
