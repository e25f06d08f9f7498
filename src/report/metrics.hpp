#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "machine/readings.hpp"
#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

namespace accelup {

/// What was last learnt of a machine. The times are in seconds since 1970, or zero for never.
struct Observed {
  Readings readings;
  int64_t read_at = 0;
  std::vector<Device> devices;  ///< As the doctor found them, with those whose driver is down.
  std::vector<Finding> findings;
  int64_t diagnosed_at = 0;
  bool is_doctor_up = false;
};

/// In Prometheus' text format. The names and labels are a promise, like the fields of JSON.
std::string as_prometheus(const Observed& observed);

}  // namespace accelup
