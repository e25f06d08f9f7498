#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "machine/pseudonyms.hpp"

namespace accelup::cli {

Result<Answer> run_snapshot(const Options& options, text::Style /*style*/) {
  auto machine = obtain_machine(options);
  if (machine && !options.keeps_names) machine = with_pseudonyms(*machine);
  if (!machine) return machine.error();
  return Answer{options.format == "markdown" && !options.wants_json ? text::markdown(*machine)
                                                                    : write_snapshot(*machine)};
}

}  // namespace accelup::cli
