#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "install/site.hpp"
#include "rules/remedy.hpp"

namespace accelup::fix {

struct Wish {
  std::vector<std::string> ids;  ///< None means every error and warning.
  bool is_dry_run = false;
  bool is_for_prefix = false;
};

/// What the course needs of whoever started it.
struct Operator {
  /// The machine, under the variables as `correct` leaves them.
  std::function<Result<Snapshot>(const std::function<void(Variables&)>& correct)> look;
  std::function<std::optional<Error>(const Message&)> agree_to;
  std::function<std::optional<Error>(const std::vector<Remedy>&)> approve;
  /// Gives the name of the environment that they went into, which later looks are from.
  std::function<Result<std::string>(std::vector<std::string> specs)> install;
};

Result<FixReport> run_course(Site& site, const Wish& wish, const Operator& user);

}  // namespace accelup::fix
