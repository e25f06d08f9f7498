#include "cli/shared_flags.hpp"

#include "cli/suggestions.hpp"

namespace accelup::cli {

CommandForm& add_command(Grammar& grammar, const char* name, Message help, Message group,
                         Options& options) {
  CommandForm& command = grammar.emplace_back(CommandForm{name, std::move(help), std::move(group)});
  command.add("--json", &options.wants_json, msg("help.json"));
  add_language(command);
  return command;
}

void add_language(CommandForm& command) {
  command.add("--lang", Flag::Passed{}, msg("language.option"), "zh|en")
      .suggesting([](const Strings&) { return Strings{"en", "zh"}; });
}

void add_machine_flags(CommandForm& command, Options& options) {
  const Message group = msg("help.group_given");
  Overrides& given = options.given;
  command.add("--root", &options.root, msg("help.root"), "DIR");
  command.add("--gpu", &given.gpus, msg("help.gpu"), "NAME").under(group);
  command.add("--driver", &given.driver, msg("help.driver"), "VERSION").under(group);
  command.add("--os", &given.os, msg("help.os"), "linux|wsl|windows")
      .under(group)
      .suggesting([](const Strings&) { return Strings{"linux", "wsl", "windows"}; });
  command.add("--python-version", &given.python_version, msg("help.python_version"), "X.Y")
      .under(group);
  command.add("--arch", &given.architecture, msg("help.arch"), "NAME")
      .under(group)
      .suggesting([](const Strings&) { return Strings{"x86_64", "aarch64"}; });
  command.add("--distro", &given.distro, msg("help.distro"), "NAME").under(group);
  command.add("--glibc", &given.glibc, msg("help.glibc"), "VERSION").under(group);
}

Flag& add_from(CommandForm& command, Options& options) {
  return command.add("--from", &options.from, msg("help.from"), "FILE").not_with({"--root"});
}

Flag& add_python(CommandForm& command, Options& options) {
  return command.add("--python", &options.focus.python, msg("help.python"), "PATH");
}

void add_focus_flags(CommandForm& command, Options& options) {
  add_machine_flags(command, options);
  add_from(command, options);
  command.add("PROGRAM", &options.focus.program, msg("help.program")).not_with({"--from"});
  add_python(command, options).not_with({"--from"});
  command.add("--pid", &options.focus.pid, msg("help.pid"), "PID").not_with({"--from", "PROGRAM"});
}

void add_selection(CommandForm& command, Options& options) {
  command.add("--only", &options.selection.only, msg("help.only"), "ID")
      .at_commas()
      .suggesting(finding_ids);
  command.add("--skip", &options.selection.skip, msg("help.skip"), "ID")
      .at_commas()
      .suggesting(finding_ids);
}

void add_target_flags(CommandForm& command, Options& options) {
  add_machine_flags(command, options);
  add_from(command, options);
  add_python(command, options).help = msg("help.python_to_use");
}

void add_request_flags(CommandForm& command, Options& options) {
  command.add("--match-python", &options.matches_python, msg("help.match_python"));
  command.add("--components", &options.components, msg("help.components"), "NAME").at_commas();
  add_target_flags(command, options);
}

void add_live_flags(CommandForm& command, Options& options) {
  add_environment(command, options, msg("help.name_to_prove"));
  add_python(command, options);
  command.add("-d,--device", &options.devices, msg("help.cuda_device"), "INDEX").at_commas();
  command.add("--timeout", Flag::Seconds{&options.timeout_seconds}, msg("help.timeout"), "SECONDS");
  for (const char* name : {"--gpu", "--driver", "--os", "--python-version", "--arch", "--distro",
                           "--glibc", "--root", "--from"}) {
    command.add(name, Flag::Refused{msg("usage.needs_real_machine")}, std::nullopt, "VALUE");
  }
}

Flag& add_name(CommandForm& command, Options& options, Message help) {
  return command.add("-n,--name", &options.name, std::move(help), "NAME")
      .suggesting(environment_names);
}

void add_environment(CommandForm& command, Options& options, Message help,
                     const Strings& excluded) {
  add_name(command, options, std::move(help)).not_with(excluded);
  command.add("--prefix", &options.prefix, msg("help.prefix"), "DIR")
      .not_with({"--name"})
      .not_with(excluded);
}

void add_consent(CommandForm& command, Options& options) {
  command.add("--dry-run", &options.is_dry_run, msg("help.dry_run"));
  command.add("-y,--yes", &options.has_consent, msg("help.yes"));
}

void add_mirror(CommandForm& command, Options& options) {
  command.add("--mirror", &options.mirror, msg("help.mirror"), "URL|DIR");
  command.add("--trust-mirror", &options.trusts_mirror, msg("help.trust_mirror"));
}

}  // namespace accelup::cli
