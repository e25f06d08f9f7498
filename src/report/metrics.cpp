#include "report/metrics.hpp"

#include <fmt/format.h>
#include <array>
#include <map>

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/release.hpp"
#include "report/wording.hpp"

namespace accelup {
namespace {

using Labels = std::vector<std::pair<std::string, std::string>>;

/// Keeps each metric's samples together, as the format demands.
class Exposition {
 public:
  void add(const std::string& name, std::string_view help, const Labels& labels, double value) {
    std::string& text = families_[name];
    if (text.empty()) {
      text = fmt::format("# HELP accelup_{0} {1}\n# TYPE accelup_{0} {2}\n", name, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    }
    std::vector<std::string> pairs;
    for (const auto& [label, said] : labels) {
      if (said.empty()) continue;
      pairs.push_back(label + "=\"" +
                      replace_all(replace_all(printable(said), "\\", "\\\\"), "\"", "\\\"") + "\"");
    }
    text += fmt::format("accelup_{}{} {}\n", name,
                        pairs.empty() ? "" : "{" + join(pairs, ",") + "}", value);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  std::map<std::string, std::string> families_;
};

Labels with(Labels labels, Labels more) {
  append(labels, std::move(more));
  return labels;
}

double flag(bool value) { return value ? 1 : 0; }

template <class Described>
void add_info(Exposition& out, const Labels& labels, const Described& device,
              const std::optional<std::string>& driver) {
  out.add("device_info", "What the device is.",
          with(labels, {{"name", device.name.value_or("")},
                        {"arch", device.arch.value_or("")},
                        {"bus_id", device.bus_id.value_or("")},
                        {"driver", driver.value_or("")}}),
          1);
}

void add_sensors(Exposition& out, const Labels& labels, const DeviceReading& device) {
  // A reading that is unknown is left out, never zero.
  const auto add = [&](const char* name, const char* help, const auto& value, double times = 1,
                       double over = 1) {
    if (value)
      out.add(std::string("device_") + name, help, labels,
              static_cast<double>(*value) * times / over);
  };
  add("memory_capacity_bytes", "The size of the device's memory.", device.memory_total_bytes);
  add("memory_used_bytes", "The memory in use.", device.memory_used_bytes);
  add("utilization_ratio", "The share of time in which it computed.", device.load_percent, 1, 100);
  add("memory_utilization_ratio", "The share of time in which memory was read or written.",
      device.memory_load_percent, 1, 100);
  add("temperature_celsius", "Its temperature.", device.temperature_celsius);
  add("power_watts", "The power that it draws.", device.power_milliwatts, 1, 1000);
  add("power_limit_watts", "The most that it may draw.", device.power_limit_milliwatts, 1, 1000);
  add("fan_ratio", "The fan's share of its full speed.", device.fan_percent, 1, 100);
  add("core_clock_hertz", "The clock of its cores.", device.core_clock_mhz, 1e6);
  add("core_clock_max_hertz", "The highest clock of its cores.", device.max_core_clock_mhz, 1e6);
  add("memory_clock_hertz", "The clock of its memory.", device.memory_clock_mhz, 1e6);
  add("pcie_generation", "The link's generation, which an idle device lowers.",
      device.pcie_generation);
  add("pcie_generation_max", "The highest generation that the device and its slot share.",
      device.max_pcie_generation);
  add("pcie_lanes", "The link's width.", device.pcie_width);
  add("pcie_lanes_max", "The link's greatest width.", device.max_pcie_width);
  add("corrected_errors_total", "Memory errors corrected since the driver was loaded.",
      device.corrected_errors);
  add("uncorrected_errors_total", "Memory errors not corrected since the driver was loaded.",
      device.uncorrected_errors);
  add("processes", "The processes that use it.",
      device.processes ? std::optional(device.processes->size()) : std::nullopt);
}

void add_verdicts(Exposition& out, const Labels& labels, const DeviceReading& device) {
  out.add("device_up", "Whether the device answers its driver.", labels, flag(!device.problem));
  static constexpr std::array<std::string_view, 4> alarms{"ok", "minor", "major", "critical"};
  if (device.health && has(alarms, *device.health)) {
    out.add("device_alarm_level", "The driver's own verdict: 0 ok, 1 minor, 2 major, 3 critical.",
            labels,
            static_cast<double>(std::ranges::find(alarms, *device.health) - alarms.begin()));
  }
  if (!device.throttle_reasons) return;
  for (const char* reason :
       {"power_cap", "hardware_slowdown", "software_thermal", "hardware_thermal", "power_brake"}) {
    out.add("device_throttled", "Whether that reason holds its clocks down.",
            with(labels, {{"reason", reason}}), flag(has(*device.throttle_reasons, reason)));
  }
}

void add_devices(Exposition& out, const Observed& observed) {
  std::map<std::string, bool> drivers;
  for (const DeviceReading& device : observed.readings.devices) {
    const Labels labels{{"vendor", device.vendor},
                        {"device", std::to_string(device.index)},
                        {"uuid", device.uuid.value_or("")}};
    add_info(out, labels, device, device.driver);
    add_sensors(out, labels, device);
    add_verdicts(out, labels, device);
    drivers[device.vendor] = true;
  }
  std::map<std::string, double> counts;
  for (const Device& device : observed.devices) {
    if (!device.is_granted) continue;
    ++counts[device.vendor];
    if (drivers.contains(device.vendor)) continue;
    add_info(out,
             {{"vendor", device.vendor},
              {"device", std::to_string(static_cast<size_t>(counts[device.vendor]) - 1)},
              {"uuid", device.uuid.value_or("")}},
             device, device.driver_version);
  }
  for (const auto& [vendor, count] : counts) {
    out.add("devices", "The accelerators found, whether or not their driver works.",
            {{"vendor", vendor}}, count);
  }
  for (const Device& device : observed.devices) {
    if (device.is_granted && device.kernel_driver.is_absent())
      drivers.emplace(device.vendor, false);
  }
  for (const VendorProblem& problem : observed.readings.problems) drivers[problem.vendor] = false;
  for (const auto& [vendor, is_up] : drivers) {
    out.add("driver_up", "Whether the vendor's driver gave its last readings.",
            {{"vendor", vendor}}, flag(is_up));
  }
}

void add_findings(Exposition& out, const std::vector<Finding>& findings) {
  std::map<Labels, double> counts;
  for (const Finding& finding : findings)
    ++counts[{{"id", finding.id}, {"severity", name_of(finding.severity)}}];
  for (const auto& [labels, count] : counts)
    out.add("finding", "The doctor's current findings with that id.", labels, count);
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    out.add("findings", "The doctor's current findings of that severity.",
            {{"severity", name_of(severity)}},
            static_cast<double>(std::ranges::count(findings, severity, &Finding::severity)));
  }
}

}  // namespace

std::string as_prometheus(const Observed& observed) {
  Exposition out;
  out.add("build_info", "The release of accelup.", {{"version", std::string(release_number())}}, 1);
  add_devices(out, observed);
  out.add("readings_timestamp_seconds", "When the devices were last read.", {},
          static_cast<double>(observed.read_at));
  out.add("doctor_up", "Whether the doctor's last run finished.", {}, flag(observed.is_doctor_up));
  out.add("doctor_timestamp_seconds", "When the findings were made.", {},
          static_cast<double>(observed.diagnosed_at));
  if (observed.diagnosed_at != 0) add_findings(out, observed.findings);
  return out.text();
}

}  // namespace accelup
