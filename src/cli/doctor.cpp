#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "report/json.hpp"

namespace accelup::cli {

Result<Answer> run_doctor(const Options& options, text::Style style) {
  if (auto error = check_selection(options.selection)) return *error;
  const auto machine = obtain_machine(options);
  if (!machine) return machine.error();
  const Diagnosis diagnosis = diagnose(*machine, options.selection);
  return Answer{options.wants_json ? json::doctor(*machine, diagnosis)
                                   : text::doctor(*machine, diagnosis, style),
                diagnosis.count(Severity::error) == 0 &&
                    (!options.is_strict || diagnosis.count(Severity::warning) == 0)};
}

}  // namespace accelup::cli
