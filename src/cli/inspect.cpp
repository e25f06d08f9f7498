#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "report/json.hpp"

namespace accelup::cli {

Result<Answer> run_inspect(const Options& options, text::Style style) {
  const auto machine = obtain_machine(
      options, [&](Host host) { return collect_binary(std::move(host), options.files.front()); });
  if (!machine) return machine.error();
  const Inspection inspected = inspect(*machine);
  return Answer{
      options.wants_json ? json::inspection(inspected) : text::inspection(inspected, style),
      inspected.is_sound};
}

}  // namespace accelup::cli
