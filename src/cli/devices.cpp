#include "report/devices.hpp"

#include "checks/monitor.hpp"
#include "checks/properties.hpp"
#include "cli/commands.hpp"
#include "cli/machine_source.hpp"
#include "machine/given_gpus.hpp"
#include "report/node_labels.hpp"
#include "report/wording.hpp"

namespace accelup::cli {

Result<Answer> run_devices(const Options& options, text::Style style) {
  // Only here may a name stand for several architectures, so the names are not left to the rest.
  Options others = options;
  others.given.gpus.clear();
  std::vector<Device> given;
  for (const std::string& name : options.given.gpus) {
    auto device = describe_gpu(name);
    if (!device) return device.error();
    given.push_back(std::move(*device));
  }

  Readings readings;
  std::vector<VendorProperties> properties;
  auto machine = obtain_machine(others, [&](Host host) -> Result<Snapshot> {
    host.is_live &= given.empty();
    const Detail detail = options.wants_details ? Detail::full : Detail::table;
    if (!host.is_live && given.empty()) readings = read_devices(host, detail);
    if (!host.is_live) return collect_devices(std::move(host));
    Survey survey = survey_devices(host, detail);
    readings = std::move(survey.readings);
    if (options.wants_details) properties = read_properties(host, survey.machine);
    return std::move(survey.machine);
  });
  if (!machine) return machine.error();
  if (!given.empty()) replace_devices(*machine, std::move(given));
  if (options.format) {
    // Labels that said "none" would take the node's real ones away.
    if (machine->devices.is_unknown())
      return Error{msg("fleet.no_labels").because(machine->devices.reason())};
    return Answer{node_labels(*machine)};
  }

  DeviceList list = list_devices(std::move(*machine), std::move(readings), std::move(properties));
  list.has_details = options.wants_details;
  if (options.wants_visible && !list.devices.empty()) {
    keep_visible(list, current_variables());
    if (list.devices.empty() && !options.wants_json)
      return Answer{words(msg("fleet.none_visible")) + "\n"};
  }
  return Answer{options.wants_json ? json::devices(list) : text::devices(list, style)};
}

}  // namespace accelup::cli
