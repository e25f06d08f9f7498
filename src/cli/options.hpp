#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "machine/overrides.hpp"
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
  std::string format = "json";
  bool keeps_names = false;
  std::vector<std::string> files;
};

/// The text that `--help` or `--version` asks for.
struct Help {
  std::string text;
};

Result<std::variant<Options, Help>> parse_arguments(std::vector<std::string> arguments);

}  // namespace accelup::cli
