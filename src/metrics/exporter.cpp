#include "metrics/exporter.hpp"

#include <ctime>
#include <future>
#include <mutex>
#include <thread>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "checks/monitor.hpp"
#include "fleet/answers.hpp"
#include "host/programs.hpp"
#include "machine/snapshot_json.hpp"
#include "metrics/http_server.hpp"
#include "report/metrics.hpp"

namespace accelup::metrics {
namespace {

using namespace std::chrono_literals;

/// The page is made when something is learnt, so a request costs nothing and reaches no driver.
class Board {
 public:
  void change(const std::function<void(Observed&)>& edit) {
    const std::scoped_lock lock(mutex_);
    edit(observed_);
    page_ = std::make_shared<const std::string>(as_prometheus(observed_));
  }

  std::shared_ptr<const std::string> page() {
    const std::scoped_lock lock(mutex_);
    return page_;
  }

 private:
  std::mutex mutex_;
  Observed observed_;
  std::shared_ptr<const std::string> page_;
};

/// The snapshot is taken by another process, since a library that is replaced while it is mapped,
/// or a mount that hangs, would take the server with it.
class Doctor {
 public:
  Doctor(const Settings& settings, Board& board) : settings_(&settings), board_(&board) {
    append(command_.words, settings.snapshot_flags);
  }

  /// An error only if the snapshot was refused, as for a Python that is not there.
  std::optional<Error> look() {
    const auto finished = run_program(command_);
    const auto machine = finished ? read_snapshot(finished->output) : finished.error();
    const Diagnosis diagnosis = machine ? diagnose(*machine, settings_->selection) : Diagnosis();
    board_->change([&](Observed& observed) {
      observed.is_doctor_up = static_cast<bool>(machine);
      if (!machine) return;
      observed.devices = machine->devices.value().value_or(std::vector<Device>());
      observed.findings = diagnosis.findings;
      observed.diagnosed_at = std::time(nullptr);
    });
    return finished && !machine ? fleet::error_in(finished->output) : std::nullopt;
  }

 private:
  const Settings* settings_;
  Board* board_;
  Command command_{.words = {own_program(), "snapshot", "--json", "--keep-names"},
                   .variables = current_variables(),
                   .limit = 1min};
};

[[noreturn]] void keep_diagnosing(Doctor& doctor, const Settings& settings) {
  for (bool was_refused = false;;) {
    std::this_thread::sleep_for(settings.doctor_interval);
    const auto refusal = doctor.look();
    if (refusal && !was_refused) settings.tell(refusal->message);
    was_refused = refusal.has_value();
  }
}

[[noreturn]] void keep_reading(const Host& host, const Settings& settings, Board& board,
                               std::promise<void>& has_read) {
  Monitor monitor(host, Detail::full);
  for (bool is_first = true;; is_first = false) {
    Readings readings = monitor.sample();
    board.change([&](Observed& observed) {
      observed.readings = std::move(readings);
      observed.read_at = std::time(nullptr);
    });
    if (is_first) has_read.set_value();
    std::this_thread::sleep_for(settings.reading_interval);
  }
}

}  // namespace

Result<Address> parse_address(std::string_view typed) {
  Address address;
  std::string_view host = typed;
  std::optional<std::string_view> port;
  if (typed.starts_with('[') && !typed.ends_with(']')) {
    host = before(typed, "]:");
    port = after(typed, "]:");
  } else if (std::ranges::all_of(typed, is_digit) || std::ranges::count(typed, ':') == 1) {
    host = contains(typed, ":") ? before(typed, ":") : "";
    port = typed.substr(typed.find(':') + 1);
  }
  const auto number = port ? parse_number(*port) : address.port;
  if (!number || *number > UINT16_MAX) {
    return Error{msg("given.bad_value", {{"value", std::string(typed)}, {"flag", "--listen"}}),
                 msg("serve.address_hint")};
  }
  address.port = static_cast<uint16_t>(*number);
  // `localhost` may resolve to IPv6 first, which a scraper of 127.0.0.1 would miss.
  if (!host.empty() && host != "localhost") address.host = trim(host, "[]");
  return address;
}

Error run_exporter(const Host& host, const Settings& settings) {
  const Address& address = settings.address;
  const auto listener = Socket::listen(address.host, address.port);
  if (!listener) {
    return {msg("serve.cannot_listen", {{"host", address.host},
                                        {"port", std::to_string(address.port)},
                                        {"reason", listener.error()}}),
            msg("serve.address_hint")};
  }
  Board board;
  Doctor doctor(settings, board);
  if (auto refusal = doctor.look()) return *refusal;
  std::promise<void> has_read;
  const auto first_reading = has_read.get_future();
  std::thread([&] { keep_reading(host, settings, board, has_read); }).detach();
  std::thread([&] { keep_diagnosing(doctor, settings); }).detach();
  first_reading.wait_for(host.worker_limit + 2s);

  settings.tell(msg("serve.listening", {{"url", "http://" + listener->address() + "/metrics"}}));
  const auto healthy = std::make_shared<const std::string>("ok\n");
  const auto index = std::make_shared<const std::string>(
      "<!doctype html><title>accelup</title><a href=\"metrics\">metrics</a>\n");
  serve_http(*listener, [&](std::string_view path) -> Content {
    if (path == "/metrics") return {"text/plain; version=0.0.4; charset=utf-8", board.page()};
    if (path == "/healthz") return {"text/plain", healthy};
    return {"text/html; charset=utf-8", path == "/" ? index : nullptr};
  });
}

}  // namespace accelup::metrics
