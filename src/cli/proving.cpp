#include "cli/proving.hpp"

#include <algorithm>

#include "environment/activation.hpp"
#include "install/entering.hpp"
#include "report/wording.hpp"

namespace accelup::cli {
namespace {

void show_progress(size_t done, size_t total) {
  write_to(Stream::error, "\r" + words(msg("proof.progress", {{"done", std::to_string(done)},
                                                              {"total", std::to_string(total)}})));
}

std::optional<Message> why_not_here(const Host& host, const Options& options,
                                    const Snapshot& target, const Environment& environment) {
  const Overrides& given = options.given;
  if (options.from || options.root || given.os || given.architecture || given.glibc ||
      given.distro) {
    return msg("proof.for_elsewhere");
  }
  const bool is_described = !given.gpus.empty() || given.driver;
  return why_not_provable(is_described ? collect_devices(host) : target, target, environment,
                          is_described);
}

}  // namespace

Result<Proof> prove(Host host, const Options& options,
                    const std::optional<Environment>& environment, VerifyRequest request) {
  request.focus.python = options.focus.python;
  request.is_python_named = options.focus.python.has_value();
  if (environment) {
    const auto assignments = assignments_for(host, *environment, options.focus.python);
    if (!assignments) return assignments.error();
    request.environment = {environment->root,
                           assigned(host.variables, activation(*environment, {}, host.variables))};
    host.variables = assigned(host.variables, *assignments);
    const auto& own = environment->record.python;
    if (!request.focus.python && own && host.files->exists(*own)) request.focus.python = own;
  }
  if (options.timeout_seconds) {
    request.limit = in_milliseconds(*options.timeout_seconds);
  } else if (host.variable("ACCELUP_WORKER_TIMEOUT")) {
    request.limit = host.worker_limit;
  }
  if (request.limit) host.worker_limit = std::min(host.worker_limit, *request.limit);
  const bool shows_progress = can_redraw(Stream::error);
  if (shows_progress) request.on_progress = show_progress;
  auto proof = verify(host, request);
  if (shows_progress) write_to(Stream::error, "\r\033[K");
  return proof;
}

Verification prove_installed(const Host& host, const Options& options, const Snapshot& target,
                             const Environment& environment) {
  if (options.skips_verify) return {.why_not = msg("proof.declined")};
  if (auto reason = why_not_here(host, options, target, environment))
    return {.why_not = std::move(*reason)};
  const auto thoroughness = options.command == "setup" ? Thoroughness::whole : Thoroughness::quick;
  // `--python` said where packages were to go, which the environment remembers.
  auto proof = prove(host, {}, environment, {.is_wanted = [&](auto& id, auto& machine) {
                       return proves_environment(id, machine, environment, thoroughness);
                     }});
  if (!proof) return {.why_not = proof.error().message};
  return verification_of(std::move(*proof), environment);
}

}  // namespace accelup::cli
