#include "cli/machine_source.hpp"

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "install/entering.hpp"
#include "install/stored_libraries.hpp"
#include "machine/snapshot_json.hpp"
#include "paste/paste.hpp"
#include "report/language.hpp"
#include "store/damage.hpp"

namespace accelup::cli {

Result<Snapshot> load_snapshot(const std::string& name) {
  auto bytes = read_input(name, snapshot_size_limit);
  if (!bytes && bytes.error() == IoError::too_large) {
    return Error{msg("snapshot.too_large",
                     {{"path", name}, {"limit", std::to_string(snapshot_size_limit >> 20U)}}),
                 msg("snapshot.hint")};
  }
  if (!bytes) return Error{describe(bytes.error(), name)};
  auto machine = read_machine(as_utf8(std::move(*bytes)));
  if (machine) return machine;
  return Error{msg("snapshot.unusable", {{"path", name}}).because(machine.error().message),
               machine.error().hint};
}

Result<Snapshot> obtain_machine(const Options& options, const Collector& collect) {
  // A mistyped flag is refused before any time goes into probing.
  Overrides tried = options.given;
  // Whether an NPU's driver can be meant depends on the devices that are found.
  if (tried.gpus.empty() && is_npu_driver(tried.driver.value_or(""))) tried.driver.reset();
  if (const auto trial = apply_overrides({}, tried); !trial) return trial.error();
  const auto detect = [&]() -> Result<Snapshot> {
    if (options.from) return load_snapshot(*options.from);
    auto host = open_host(options.root);
    if (!host) return host.error();
    return collect(std::move(*host));
  };
  auto machine = detect();
  if (!machine) return machine;
  return apply_overrides(std::move(*machine), options.given);
}

std::vector<std::string> focus_flags(const Options& options) {
  std::vector<std::string> flags{"--lang", std::string(code_of(current_language()))};
  if (options.root) flags.push_back("--root=" + *options.root);
  if (options.focus.python) flags.push_back("--python=" + *options.focus.python);
  if (options.name) flags.push_back("--name=" + *options.name);
  return flags;
}

std::optional<Error> enter_environment(const Options& options, Host& host) {
  if (!options.name && !options.prefix) return std::nullopt;
  const auto environment = choose_environment(host, options.name, options.prefix);
  const auto assignments =
      environment ? assignments_for(host, *environment, options.focus.python) : environment.error();
  if (!assignments) return assignments.error();
  host.variables = assigned(host.variables, *assignments);
  return std::nullopt;
}

Result<Snapshot> look_inside(const Options& options, Host host, std::vector<std::string> missed) {
  if (auto error = enter_environment(options, host)) return *error;
  std::optional<Result<Snapshot>> machine;
  std::vector<DamagedPackage> damaged;
  run_together({[&] { machine = collect_snapshot(host, options.focus); },
                [&] {
                  if (host.is_live) damaged = find_all_damage(host);
                }});
  if (!*machine) return machine->error();
  (*machine)->damaged_packages = std::move(damaged);
  for (const EntryPoint& entry : (*machine)->entry_points) {
    for (const Library& library : entry.libraries) {
      if (!library.found) add_once(missed, library.name);
    }
  }
  if (host.is_live) (*machine)->stored_libraries = find_stored_libraries(host, missed);
  return std::move(*machine);
}

Result<Snapshot> obtain_machine(const Options& options) {
  return obtain_machine(options, [&](Host host) { return look_inside(options, std::move(host)); });
}

std::optional<Message> note_on_environment(const Options& options) {
  if (options.name || options.prefix || options.from || options.root || options.focus.pid ||
      options.focus.python || !options.given.gpus.empty())
    return std::nullopt;
  const auto host = open_host(std::nullopt);
  const auto environment =
      host ? choose_environment(*host, std::nullopt, std::nullopt) : host.error();
  if (!environment ||
      contains(host->variable("PATH").value_or(""), path::native(environment->root)))
    return std::nullopt;
  return msg("proof.not_entered", {{"name", shell_quoted(environment->name)}});
}

}  // namespace accelup::cli
