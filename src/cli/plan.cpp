#include "cli/commands.hpp"
#include "cli/planning.hpp"
#include "cli/request.hpp"
#include "solver/system.hpp"

namespace accelup::cli {
namespace {

Result<Request> request_of(const Host& host, const Options& options) {
  if (options.wants_system && !options.components.empty()) {
    return Error{msg("system.no_components"), msg("system.components_hint")};
  }
  const auto config = load_config(host);
  if (!config) return config.error();
  auto request = request_from(options, *config, options.words);
  if (!request || !request->specs.empty()) return request;
  if (!options.wants_system) return Error{msg("spec.none"), msg("spec.example")};
  request->specs = {{"cuda", ""}, {"cudnn", ""}};
  return request;
}

}  // namespace

Result<Answer> run_plan(const Options& options, text::Style style) {
  const auto host = open_host(std::nullopt);
  if (!host) return host.error();
  const auto request = request_of(*host, options);
  if (!request) return request.error();
  if (options.from && options.from != "-" &&
      host->files->is_folder(host->absolute(*options.from))) {
    return plan_for_folder(options, *request, host->absolute(*options.from), style);
  }
  auto machine = obtain_target(options);
  if (!machine) return machine.error();
  forget_for_format(*machine, options);
  SystemPlan system = options.wants_system ? solve_for_system(*machine, *request)
                                           : SystemPlan{solve(*machine, *request)};
  return answer_with(*machine, std::move(system), context_for(options, *request, *machine), options,
                     style);
}

}  // namespace accelup::cli
