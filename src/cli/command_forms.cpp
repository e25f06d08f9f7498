// Each command and its flags.
#include <algorithm>

#include "cli/shared_flags.hpp"
#include "cli/suggestions.hpp"

namespace accelup::cli {
namespace {

void add_install_flags(CommandForm& install, Options& options) {
  install.add("SPEC", &options.words, msg("help.install_specs")).suggesting(package_names);
  add_environment(install, options, msg("help.name_to_change"));
  install.add("--source", &options.sources, msg("help.source"), "SOURCE")
      .at_commas()
      .suggesting([](const Strings&) { return Strings{"nvidia", "pypi", "conda"}; });
  add_mirror(install, options);
  install.add("--static", &options.wants_static, msg("help.static"));
  install.add("-U,--upgrade", &options.wants_upgrade, msg("help.upgrade"));
  install.add("--no-verify", &options.skips_verify, msg("help.no_verify"));
  add_consent(install, options);
  add_request_flags(install, options);
}

void define_first_steps(Grammar& all, Options& options) {
  const Message group = msg("help.group_first");
  add_install_flags(add_command(all, "setup", msg("help.setup"), group, options), options);

  CommandForm& doctor = add_command(all, "doctor", msg("help.doctor"), group, options);
  add_focus_flags(doctor, options);
  add_environment(doctor, options, msg("help.name_to_examine"), {"--root", "--from", "--pid"});
  add_selection(doctor, options);
  doctor.add("--strict", &options.is_strict, msg("help.strict"));
  doctor.add("-v,--verbose", &options.is_verbose, msg("help.verbose"));

  add_install_flags(add_command(all, "install", msg("help.install"), group, options), options);

  CommandForm& verify = add_command(all, "verify", msg("help.verify"), group, options);
  verify.add("CHECK", &options.words, msg("help.checks")).suggesting(check_ids);
  add_live_flags(verify, options);
  verify.add("--list", &options.wants_list, msg("help.list_checks"));
  verify.add("-v,--verbose", &options.is_verbose, msg("help.verify_verbose"));

  CommandForm& plan = add_command(all, "plan", msg("help.plan"), group, options);
  plan.add("SPEC", &options.words, msg("help.specs")).suggesting(package_names);
  add_request_flags(plan, options);
  std::ranges::find(plan.flags, "--from", &Flag::names)->help = msg("fleet.help_plan_from");
  plan.add("--system", &options.wants_system, msg("help.system"));
  plan.add("--format", &options.format, msg("help.plan_format"))
      .one_of({"requirements", "conda", "dockerfile"})
      .not_with({"--system"});
}

void define_mending(Grammar& all, Options& options) {
  const Message group = msg("help.group_mend");
  CommandForm& explain = add_command(all, "explain", msg("help.explain"), group, options);
  explain.add("FILE", &options.files, msg("help.explain_file")).at_most(1).suggesting(finding_ids);
  add_machine_flags(explain, options);
  add_from(explain, options);
  add_python(explain, options).not_with({"--from"});
  add_environment(explain, options, msg("help.name_to_examine"));
  explain.add("--log-only", &options.reads_log_only, msg("help.log_only"))
      .not_with({"--from", "--root", "--python", "--name", "--prefix"});
  explain.add("--list", &options.wants_list, msg("help.list_findings"));
  explain.add("--format", &options.format, msg("help.page_format")).one_of({"markdown"});

  CommandForm& fix = add_command(all, "fix", msg("help.fix"), group, options);
  fix.add("ID", &options.words, msg("help.fix_ids")).at_commas().suggesting(finding_ids);
  add_python(fix, options);
  fix.add("--program", &options.focus.program, msg("help.program"), "FILE");
  add_environment(fix, options, msg("help.name_to_examine"));
  add_machine_flags(fix, options);
  add_from(fix, options).not_with({"--python", "--program"});
  add_mirror(fix, options);
  add_consent(fix, options);
}

void define_environments(Grammar& all, Options& options) {
  const Message group = msg("help.group_environments");
  add_environment(add_command(all, "list", msg("help.list"), group, options), options,
                  msg("help.name_only"));

  CommandForm& run = add_command(all, "run", msg("help.run"), group, options);
  run.add("COMMAND", &options.words, msg("help.run_command"));
  run.add("--fixed", &options.wants_fixed, msg("help.fixed"));
  CommandForm& env = add_command(all, "env", msg("help.env"), group, options);
  env.add("--shell,SHELL", &options.shell, msg("help.shell"))
      .one_of({"bash", "zsh", "fish", "sh", "powershell", "pwsh", "cmd"});
  for (CommandForm* command : {&run, &env}) {
    add_environment(*command, options, msg("help.name"));
    add_python(*command, options).help = msg("help.python_first");
  }

  add_command(all, "use", msg("help.use"), group, options)
      .add("NAME", &options.words, msg("help.use_name"))
      .required()
      .at_most(1)
      .suggesting(environment_names);

  CommandForm& remove = add_command(all, "remove", msg("help.remove"), group, options);
  remove.add("NAME", &options.words, msg("help.remove_names")).suggesting(environment_names);
  add_environment(remove, options, msg("help.name_to_remove"));
  add_consent(remove, options);

  CommandForm& undo = add_command(all, "undo", msg("help.undo"), group, options);
  add_name(undo, options, msg("help.name_to_undo")).names += ",NAME";
  add_consent(undo, options);

  CommandForm& gc = add_command(all, "gc", msg("help.gc"), group, options);
  gc.add("--all", &options.wants_all, msg("help.gc_all"));
  add_consent(gc, options);
}

void define_build(Grammar& all, Options& options) {
  CommandForm& build =
      add_command(all, "build", msg("build.help"), msg("help.group_environments"), options);
  building::Request& request = options.build;
  build.add("WHAT", &options.words, msg("build.help_what")).suggesting([](const Strings& earlier) {
    return earlier.empty() ? Strings{"opencv", "wheel"} : Strings();
  });
  add_name(build, options, msg("build.help_name"));
  build.add("--source", &options.sources, msg("build.help_source"), "NAME").at_commas();
  build.add("--mirror", &options.mirror, msg("build.help_mirror"), "URL|DIR");
  build.add("-j,--jobs", Flag::Count{&request.jobs}, msg("build.help_jobs"), "N");
  build.add("-o,--output", &options.output, msg("build.help_output"), "DIR");
  build.add("--no-install", &request.skips_install, msg("build.help_no_install"));
  build.add("--no-verify", &options.skips_verify, msg("help.no_verify"));
  build.add("--clean", &request.starts_afresh, msg("build.help_clean"));
  build.add("-v,--verbose", &options.is_verbose, msg("build.help_verbose"));
  add_consent(build, options);
  add_target_flags(build, options);

  const Message opencv = msg("parser.only_for", {{"name", "opencv"}});
  build.add("--prefix", &options.prefix, msg("build.help_prefix"), "DIR").under(opencv);
  build.add("--source-dir", &request.source_folder, msg("build.help_source_dir"), "DIR")
      .under(opencv);
  build.add("--ref", &request.ref, msg("build.help_ref"), "REF").under(opencv);
  build.add("--contrib-ref", &request.contrib_ref, msg("build.help_contrib_ref"), "REF")
      .under(opencv);
  build.add("--modules", &request.modules, msg("build.help_modules"), "NAME")
      .at_commas()
      .under(opencv);
  build.add("--with", &request.features, msg("build.help_with"), "NAME").at_commas().under(opencv);
  build.add("--no-python", &request.skips_python, msg("build.help_no_python")).under(opencv);
  build.add("-D", &request.definitions, msg("build.help_define"), "NAME=VALUE").under(opencv);
}

void add_project(CommandForm& command, Options& options) {
  command.add("--project", &options.project, msg("help.project"), "DIR");
  command.add("--target", &options.target, msg("help.target"), "NAME");
  command.add("--locked", &options.is_locked, msg("help.locked"));
  add_mirror(command, options);
  add_target_flags(command, options);
}

void define_projects(Grammar& all, Options& options) {
  const Message group = msg("help.group_projects");
  CommandForm& sync = add_command(all, "sync", msg("help.sync"), group, options);
  add_environment(sync, options, msg("help.name_to_sync"));
  add_consent(sync, options);
  add_project(sync, options);
  sync.add("--bundle", &options.bundle, msg("help.from_bundle"), "FILE").not_with({"--project"});
  sync.add("-U,--upgrade", &options.wants_upgrade, msg("help.upgrade"))
      .not_with({"--locked", "--bundle"});
  sync.add("--mend", &options.only_mends, msg("help.mend"))
      .not_with({"--project", "--target", "--locked", "--bundle", "--upgrade"});

  CommandForm& bundle = add_command(all, "bundle", msg("help.bundle"), group, options);
  bundle.add("-o,--output,FILE", &options.output, msg("help.bundle_file"), "FILE");
  bundle.add("-y,--yes", &options.has_consent, std::nullopt);
  add_project(bundle, options);
}

void define_looking(Grammar& all, Options& options) {
  const Message group = msg("help.group_look");
  CommandForm& inspect = add_command(all, "inspect", msg("help.inspect"), group, options);
  inspect.add("FILE", &options.files, msg("help.inspect_file")).required().at_most(1);
  add_machine_flags(inspect, options);

  CommandForm& devices = add_command(all, "devices", msg("help.devices"), group, options);
  add_machine_flags(devices, options);
  add_from(devices, options);
  devices.add("--details", &options.wants_details, msg("help.details"));
  devices.add("--visible", &options.wants_visible, msg("fleet.help_visible"))
      .not_with({"--from", "--gpu"});
  devices.add("--format", &options.format, msg("fleet.help_labels"))
      .one_of({"nfd"})
      .not_with({"--json", "--visible"});

  CommandForm& top = add_command(all, "top", msg("help.top"), group, options);
  top.add("-d,--device", &options.watched, msg("help.device"), "[VENDOR:]INDEX").at_commas();
  top.add("--root", &options.root, msg("help.root"), "DIR");
  top.add("-i,--interval", Flag::Seconds{&options.interval_seconds}, msg("help.interval"),
          "SECONDS");
  top.add("--count", Flag::Count{&options.count}, msg("help.count"), "N");

  CommandForm& bench = add_command(all, "bench", msg("help.bench"), group, options);
  bench.add("MEASUREMENT", &options.words, msg("help.measurements"));
  add_live_flags(bench, options);
  bench.add("--burn", Flag::Seconds{&options.burn_seconds}, msg("help.burn"), "SECONDS");
  bench.add("-y,--yes", &options.has_consent, msg("help.yes_busy"));
}

void define_model(Grammar& all, Options& options) {
  CommandForm& model =
      add_command(all, "model", msg("model.help"), msg("help.group_look"), options);
  models::Request& request = options.model;
  model.add("ACTION", &options.words, msg("model.help_action"))
      .suggesting([](const Strings& earlier) {
        return earlier.empty() ? Strings{"pull", "run", "compare", "profile", "convert"}
                               : Strings();
      });
  model.add("-d,--device", &request.devices, msg("model.help_device"), "DEVICE");
  model.add("-i,--input", &request.inputs, msg("model.help_input"), "[NAME=]FILE");
  model.add("--shape", &request.shapes, msg("model.help_shape"), "[NAME=]1x3x224x224");
  model.add("--mean", &request.mean, msg("model.help_mean"), "R,G,B").at_commas();
  model.add("--std", &request.deviation, msg("model.help_std"), "R,G,B").at_commas();
  model.add("--seed", &request.seed, msg("model.help_seed"), "N");
  model.add("-o,--output", &options.output, msg("model.help_output"), "PATH");
  model.add("--precision", &request.precision, msg("model.help_precision"))
      .one_of({"auto", "f32", "f16"});
  model.add("--threads", Flag::Count{&request.threads}, msg("model.help_threads"), "N");
  model.add("--timeout", Flag::Seconds{&options.timeout_seconds}, msg("model.help_timeout"),
            "SECONDS");
  add_environment(model, options, msg("help.name"));
  add_python(model, options);
  model.add("-v,--verbose", &options.is_verbose, msg("model.help_verbose"));
  model.add("-y,--yes", &options.has_consent, std::nullopt);

  const auto only = [](const char* action) { return msg("parser.only_for", {{"name", action}}); };
  model.add("--mirror", &options.mirror, msg("model.help_mirror"), "URL|DIR").under(only("pull"));
  model.add("--layers", &request.wants_layers, msg("model.help_layers")).under(only("compare"));
  model.add("--tolerance", &request.tolerance, msg("model.help_tolerance"), "SHARE")
      .under(only("compare"));
  model.add("--runs", Flag::Count{&request.runs}, msg("model.help_runs"), "N")
      .under(only("profile"));
  model.add("--trace", &request.trace, msg("model.help_trace"), "FILE").under(only("profile"));
  model.add("--to", &request.format, msg("model.help_to"))
      .one_of({"tensorrt", "openvino", "om"})
      .under(only("convert"));
  model.add("--gpu", &options.given.gpus, msg("help.gpu"), "NAME").under(only("convert"));
  model.add("--dry-run", &options.is_dry_run, msg("help.dry_run")).under(only("convert"));
}

void define_sharing(Grammar& all, Options& options) {
  const Message group = msg("help.group_share");
  CommandForm& snapshot = add_command(all, "snapshot", msg("help.snapshot"), group, options);
  add_focus_flags(snapshot, options);
  add_environment(snapshot, options, msg("help.name_to_examine"), {"--root", "--from", "--pid"});
  snapshot.add("--format", &options.format, msg("help.format")).one_of({"json", "markdown"});
  snapshot.add("--keep-names", &options.keeps_names, msg("help.keep_names"));

  CommandForm& diff = add_command(all, "diff", msg("help.diff"), group, options);
  diff.add("SNAPSHOT", &options.files, msg("help.diff_files")).required().at_most(2);
  add_python(diff, options);
  diff.add("--root", &options.root, msg("help.root"), "DIR");
}

void define_clusters(Grammar& all, Options& options) {
  const Message group = msg("fleet.help_group");
  CommandForm& fleet = add_command(all, "fleet", msg("fleet.help"), group, options);
  fleet.add("ACTION", &options.words, msg("fleet.help_action"))
      .suggesting([](const Strings& earlier) {
        if (earlier.empty()) return Strings{"doctor", "verify", "devices"};
        return earlier.front() == "verify" ? check_ids({}) : Strings();
      });
  fleet.add("--slurm", &options.uses_slurm, msg("fleet.help_slurm"));
  fleet.add("--ssh", &options.host_file, msg("fleet.help_ssh"), "HOSTFILE").not_with({"--slurm"});
  fleet.add("--from", &options.from, msg("fleet.help_from"), "FOLDER")
      .not_with({"--slurm", "--ssh"});
  fleet.add("-w,--nodes", &options.nodes, msg("fleet.help_nodes"), "LIST");
  fleet.add("-p,--partition", &options.partition, msg("fleet.help_partition"), "NAME")
      .not_with({"--ssh", "--from"});
  fleet.add("--format", &options.format, msg("fleet.help_format"))
      .one_of({"html"})
      .not_with({"--json"});
  add_selection(fleet, options);
  fleet.add("--strict", &options.is_strict, msg("fleet.help_strict"));
  fleet.add("-v,--verbose", &options.is_verbose, msg("fleet.help_verbose"));
  const auto add_remote = [&](const char* names, Flag::Target target, Message help,
                              const char* value) {
    fleet.add(names, std::move(target), std::move(help), value)
        .under(msg("fleet.help_remote"))
        .not_with({"--from"});
  };
  add_remote("--timeout", Flag::Seconds{&options.timeout_seconds}, msg("fleet.help_timeout"),
             "SECONDS");
  add_remote("-j,--jobs", Flag::Count{&options.count}, msg("fleet.help_jobs"), "N");
  add_remote("--save", &options.output, msg("fleet.help_save"), "FOLDER");
  add_remote("--python", &options.focus.python, msg("help.python"), "PATH");
  add_remote("-n,--name", &options.name, msg("help.name_to_examine"), "NAME");
  add_remote("--accelup", &options.remote_program, msg("fleet.help_program"), "PATH");

  CommandForm& serve = all.emplace_back(CommandForm{"serve", msg("serve.help"), group});
  add_language(serve);
  serve.add("--listen,--port", &options.address, msg("serve.help_listen"), "[HOST:]PORT");
  serve.add("-i,--interval", Flag::Seconds{&options.interval_seconds}, msg("serve.help_interval"),
            "SECONDS");
  serve.add("--doctor-interval", Flag::Seconds{&options.doctor_seconds},
            msg("serve.help_doctor_interval"), "SECONDS");
  serve.add("--root", &options.root, msg("help.root"), "DIR");
  add_python(serve, options);
  add_name(serve, options, msg("help.name_to_examine")).not_with({"--root"});
  add_selection(serve, options);
}

void define_settings(Grammar& all, Options& options) {
  const Message group = msg("help.group_settings");
  add_command(all, "config", msg("help.config"), group, options)
      .add("SETTING", &options.words, msg("help.config_words"))
      .suggesting(setting_names);
  add_command(all, "catalog", msg("help.catalog"), group, options)
      .add("ACTION", &options.words, msg("help.catalog_action"))
      .suggesting([](const Strings& earlier) {
        return earlier.empty() ? Strings{"update", "export", "reset"} : Strings();
      });

  CommandForm& completions =
      all.emplace_back(CommandForm{"completions", msg("parser.help_completions"), group});
  add_language(completions);
  completions.add("SHELL", &options.shell, msg("parser.help_shell"))
      .required()
      .one_of({"bash", "zsh", "fish", "powershell", "pwsh"});
  add_language(all.emplace_back(CommandForm{"man", msg("parser.help_man"), group}));
}

}  // namespace

Grammar define_commands(Options& options) {
  Grammar all;
  for (const auto define :
       {define_first_steps, define_mending, define_environments, define_build, define_projects,
        define_looking, define_model, define_sharing, define_clusters, define_settings}) {
    define(all, options);
  }
  return all;
}

}  // namespace accelup::cli
