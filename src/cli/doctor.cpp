#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "report/json.hpp"
#include "report/page.hpp"

namespace accelup::cli {

Result<Answer> run_doctor(const Options& options, text::Style style) {
  if (auto error = check_selection(options.selection)) return *error;
  const auto machine = obtain_machine(options);
  if (!machine) return machine.error();
  const Diagnosis diagnosis = diagnose(*machine, options.selection);
  std::string report = options.wants_json ? json::doctor(*machine, diagnosis)
                                          : text::doctor(*machine, diagnosis, style);
  if (const auto note = options.wants_json ? std::nullopt : note_on_environment(options)) {
    report += Page(style.has_colour).add(*note, Tone::yellow).end_line().text();
  }
  return Answer{std::move(report),
                diagnosis.count(Severity::error) == 0 &&
                    (!options.is_strict || diagnosis.count(Severity::warning) == 0)};
}

}  // namespace accelup::cli
