#include "checks/bench/bench.hpp"

#include <algorithm>
#include <thread>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "checks/bench/judge.hpp"
#include "checks/bench/station.hpp"
#include "checks/devices.hpp"
#include "checks/selection.hpp"
#include "machine/queries.hpp"
#include "vendors/vendor.hpp"

namespace accelup::bench {
namespace {

/// Each vendor with those of its measurements that were asked for, and its driver starting.
Result<std::vector<Station>> stations_for(const Host& host, const Request& request) {
  std::vector<Station> stations;
  std::vector<std::string> ids;
  std::vector<std::string> burns;
  std::vector<Suite> suites;
  for (const Vendor* vendor : vendors()) append(suites, vendor->bench_suites());
  for (Suite& suite : suites) {
    for (const Measurement& measurement : suite.measurements) add_once(ids, measurement.id);
    for (const std::string& id : suite.burns) add_once(burns, id);
    std::erase_if(suite.measurements, [&](const Measurement& measurement) {
      const auto wants_it = [&](const std::string& word) { return selects(word, measurement.id); };
      return (request.burn && !has(suite.burns, measurement.id)) ||
             (!request.words.empty() && std::ranges::none_of(request.words, wants_it));
    });
    stations.push_back({.suite = std::move(suite)});
  }
  if (auto error = check_words(request.words, ids)) return *error;
  for (const std::string& word : request.words) {
    if (!request.burn || !check_words({word}, burns)) continue;
    return Error{msg("bench.cannot_burn", {{"name", word}}),
                 msg("bench.can_burn", {{"names", join(burns, ", ")}})};
  }
  for (Station& station : stations) {
    if (station.suite.locate != nullptr || station.suite.measurements.empty()) continue;
    station.crew = std::make_unique<work::Crew>(host, station.suite.job);
  }
  return stations;
}

work::Survey survey_of(const Host& host, const Snapshot& machine, Station& station,
                       const Request& request) {
  if (!station.crew) {
    auto opening = station.suite.locate(host, machine);
    if (!opening) return {.outcome = skipped(opening.error())};
    station.crew = std::make_unique<work::Crew>(host, station.suite.job, std::move(*opening));
  }
  return station.crew->survey(request.step_limit);
}

/// Returns why the stations that have no devices have none.
std::vector<Message> find_devices(const Host& host, const Snapshot& machine,
                                  std::vector<Station>& stations, const Request& request) {
  std::vector<Message> reasons;
  const auto is_expected = [&](const Station& station) {
    return !devices_of(machine, station.suite.vendor).empty();
  };
  const bool is_any_expected = std::ranges::any_of(stations, is_expected);
  for (Station& station : stations) {
    const Message::Arguments vendor{{"vendor", station.suite.vendor}};
    if (station.suite.measurements.empty()) {
      if (is_expected(station)) reasons.push_back(msg("bench.not_offered", vendor));
      continue;
    }
    work::Survey survey = survey_of(host, machine, station, request);
    if (survey.outcome.status == CheckStatus::passed) {
      station.devices = std::move(survey.devices);
    } else if (station.suite.locate != nullptr) {
      if (!is_expected(station)) continue;
      reasons.push_back(msg("bench.unreachable", vendor).because(survey.outcome.detail));
      reasons.push_back(msg("bench.ask_verify"));
    } else if (is_expected(station) || !is_any_expected) {
      reasons.push_back(msg("bench.no_device").because(survey.outcome.detail));
    }
  }
  if (reasons.empty()) reasons.push_back(msg("bench.no_device"));
  return reasons;
}

/// Each vendor counts its own devices, so a number is wrong only if none of them has it.
std::optional<Error> keep_chosen(std::vector<Station>& stations,
                                 const std::vector<uint32_t>& ordinals) {
  const auto longest = std::ranges::max_element(
      stations, {}, [](const Station& station) { return station.devices.size(); });
  if (const auto chosen = choose_devices(longest->devices, ordinals); !chosen)
    return chosen.error();
  for (Station& station : stations) {
    std::erase_if(station.devices, [&](auto& device) {
      return !ordinals.empty() && !has(ordinals, device.ordinal);
    });
  }
  std::erase_if(stations, [](const Station& station) { return station.devices.empty(); });
  return std::nullopt;
}

void complete_addresses(const Host& host, std::vector<Station>& stations, Monitor& monitor) {
  for (Station& station : stations) {
    if (station.suite.bus_id_of == nullptr) continue;
    const Readings readings = monitor.sample();
    for (ComputeDevice& device : station.devices) {
      device.bus_id = station.suite.bus_id_of(device, host.variables, readings);
    }
  }
}

/// A program that has just ended stays in the readings for up to a second, so a sign must last.
std::vector<Message> signs_of_use(const std::vector<Station>& stations, Monitor& monitor,
                                  bool is_burn) {
  constexpr int looks = 6;
  for (int look = 1;; ++look) {
    const Readings readings = monitor.sample();
    std::vector<Message> signs;
    for (const Station& station : stations) {
      for (const ComputeDevice& device : station.devices) {
        const DeviceReading idle = reading_of(device, readings);
        if (auto sign = sign_of_use(device, idle)) signs.push_back(*sign);
        if (is_burn && !idle.processes && !idle.load_percent && !idle.memory_used_bytes) {
          signs.push_back(msg("bench.use_unknown", {{"device", device.id}}));
        }
      }
    }
    if (signs.empty() || look == looks) return signs;
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

/// Each measurement or burn of each device, with its outcome.
std::vector<std::pair<std::string, CheckStatus>> verdicts_in(const Results& results) {
  std::vector<std::pair<std::string, CheckStatus>> verdicts;
  for (const DeviceResults& device : results.devices) {
    if (device.burn) verdicts.emplace_back(device.burn->id, device.burn->outcome.status);
    for (const Figure& figure : device.figures) {
      verdicts.emplace_back(figure.id, figure.outcome.status);
    }
  }
  return verdicts;
}

/// Skipped is not measured.
void note_unmeasured(Results& results, const Request& request) {
  auto tried = verdicts_in(results);
  std::erase_if(tried, [](auto& verdict) { return verdict.second == CheckStatus::skipped; });
  if (tried.empty()) {
    results.problems.push_back(msg("bench.nothing_measured"));
    return;
  }
  // A burn takes only one of the measurements that were named.
  if (request.burn) return;
  for (const std::string& word : request.words) {
    if (std::ranges::any_of(tried, [&](auto& each) { return selects(word, each.first); })) continue;
    results.problems.push_back(msg("bench.not_measured", {{"name", word}}));
  }
}

}  // namespace

Result<Results> run(const Host& host, const Request& request, const Audience& audience) {
  auto stations = stations_for(host, request);
  if (!stations) return stations.error();
  Monitor monitor(host, Detail::full);
  const auto machine = collect_snapshot(host, request.focus);
  if (!machine) return machine.error();
  std::vector<Message> absences = find_devices(host, *machine, *stations, request);
  if (auto error = keep_chosen(*stations, request.ordinals)) return *error;
  if (stations->empty()) return Results{.problems = std::move(absences)};

  complete_addresses(host, *stations, monitor);
  const std::vector<Message> signs = signs_of_use(*stations, monitor, request.burn.has_value());
  if (auto error = signs.empty() ? std::nullopt : audience.on_busy(signs)) return *error;
  const Setting setting{host, *machine, request, audience, monitor};
  Results results;
  if (request.burn) {
    results.devices = burn(*stations, setting);
  } else {
    for (const Station& station : *stations) append(results.devices, measure(station, setting));
  }
  note_unmeasured(results, request);
  return results;
}

bool is_fine(const Results& results) {
  return results.problems.empty() && std::ranges::none_of(verdicts_in(results), [](auto& verdict) {
           return verdict.second == CheckStatus::failed;
         });
}

}  // namespace accelup::bench
