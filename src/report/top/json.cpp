#include "machine/readings_fields.hpp"
#include "report/json_values.hpp"
#include "report/top/view.hpp"

namespace accelup::top {
namespace {

using json::Json;

/// Makes a visitor that puts each field in an object.
auto into(Json& fields) {
  return [&fields]<class T>(const char* name, const T& value) {
    if constexpr (std::is_same_v<T, std::optional<bool>>) {
      fields[name] = value ? Json(*value) : Json();
    } else if constexpr (requires { value.has_value(); }) {
      fields[name] = value ? json::of(*value) : Json();
    } else {
      fields[name] = json::of(value);
    }
  };
}

Json of_process(const ProcessReading& process) {
  Json fields;
  visit_fields(process, into(fields));
  return fields;
}

Json of_device(const DeviceReading& device) {
  Json fields;
  visit_fields(device, into(fields), Detail::activity);
  fields["processes"] = device.processes ? json::list_of(*device.processes, of_process) : Json();
  fields["problem"] = json::of(device.problem);
  return fields;
}

Json of_problem(const VendorProblem& problem) {
  return {{"vendor", json::of(problem.vendor)}, {"message", json::of(problem.message)}};
}

Json of_sample(const Sample& sample) {
  return {{"unix_milliseconds", sample.unix_milliseconds},
          {"devices", json::list_of(sample.readings.devices, of_device)},
          {"problems", json::list_of(sample.readings.problems, of_problem)}};
}

}  // namespace

std::string as_json(const std::vector<Sample>& samples) {
  Json earlier = json::list_of(samples, of_sample);
  Json fields = std::move(earlier.back());
  earlier.erase(earlier.size() - 1);
  fields["earlier"] = std::move(earlier);
  return json::document(fields);
}

}  // namespace accelup::top
