#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "host/host.hpp"
#include "rules/diagnose.hpp"

namespace accelup::metrics {

struct Address {
  std::string host = "127.0.0.1";
  uint16_t port = 9887;
};

/// From `PORT`, `HOST`, `HOST:PORT` or `[IPV6]:PORT`. Without a host it is loopback.
Result<Address> parse_address(std::string_view typed);

struct Settings {
  Address address;
  std::chrono::milliseconds reading_interval;
  std::chrono::milliseconds doctor_interval;
  std::vector<std::string> snapshot_flags;  ///< Which machine and Python the doctor looks at.
  Selection selection;
  std::function<void(const Message&)> tell;
};

/// Serves the metrics for ever. It returns only if it cannot start.
Error run_exporter(const Host& host, const Settings& settings);

}  // namespace accelup::metrics
