#pragma once

#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "building/request.hpp"
#include "machine/overrides.hpp"
#include "models/request.hpp"
#include "probe/collect.hpp"
#include "rules/diagnose.hpp"

namespace accelup::cli {

struct Options {
  std::string command;
  bool wants_json = false;
  bool is_verbose = false;

  std::optional<std::string> root;
  std::optional<std::string> from;
  Focus focus;
  Overrides given;

  Selection selection;
  bool is_strict = false;
  std::optional<std::string> format;
  bool keeps_names = false;
  std::vector<std::string> files;

  /// Specs, names, a setting or a command to run, as the command takes them.
  std::vector<std::string> words;
  std::vector<std::string> components;
  std::vector<std::string> sources;
  bool wants_static = false;
  bool matches_python = false;
  bool wants_system = false;
  bool wants_upgrade = false;
  std::optional<std::string> mirror;
  bool trusts_mirror = false;

  std::optional<std::string> name;
  std::optional<std::string> prefix;
  std::optional<std::string> shell;
  std::optional<std::string> project;
  std::optional<std::string> target;
  std::optional<std::string> bundle;
  std::optional<std::string> output;
  bool is_locked = false;
  bool only_mends = false;
  bool wants_all = false;
  bool is_dry_run = false;
  bool has_consent = false;
  bool is_settled = false;  ///< It is part of something that the user has seen and agreed to.
  bool skips_verify = false;
  bool reads_log_only = false;
  bool wants_fixed = false;

  std::vector<uint32_t> devices;     ///< None means all.
  std::vector<std::string> watched;  ///< Likewise for `top`: `0` or `amd:0`.
  bool wants_details = false;
  bool wants_list = false;
  std::optional<double> timeout_seconds;
  std::optional<double> burn_seconds;
  std::optional<double> interval_seconds;
  std::optional<uint32_t> count;
  bool wants_visible = false;

  bool uses_slurm = false;
  std::optional<std::string> host_file;
  std::vector<std::string> nodes;
  std::optional<std::string> partition;
  std::optional<std::string> remote_program;
  std::vector<std::string> engine_words;  ///< For `srun` or `ssh`.
  std::optional<std::string> address;
  std::optional<double> doctor_seconds;

  building::Request build;
  models::Request model;
};

inline std::chrono::milliseconds in_milliseconds(double seconds) {
  return std::chrono::milliseconds(std::llround(seconds * 1000));
}

/// The text that `--help` or `--version` asks for.
struct Help {
  std::string text;
};

Result<std::variant<Options, Help>> parse_arguments(std::vector<std::string> arguments);

}  // namespace accelup::cli
