#pragma once

#include <functional>
#include <optional>
#include <string>

#include "fleet/answers.hpp"
#include "fleet/source.hpp"

namespace accelup::fleet {

struct Gathering {
  Question question;
  size_t at_once = 1;
  std::optional<std::string> save_in;  ///< A folder for each node's own report.
  /// Called from any thread, one call at a time.
  std::function<void(size_t done, size_t total)> on_progress;
};

/// An error only if a report could not be saved.
Result<Report> gather(const Contacts& contacts, const Gathering& how);

/// The nodes of a folder that a plan could not tell apart.
struct NodeKind {
  Snapshot machine;
  std::string path;  ///< Of the first one's file.
  std::vector<std::string> names;
};

struct NodeKinds {
  std::vector<NodeKind> kinds;
  std::vector<Message> left_out;  ///< The files that describe no machine.
};

/// `adjust` may change a machine or refuse them all, and then gives what must be alike in a kind.
Result<NodeKinds> kinds_in_folder(const std::string& folder,
                                  const std::function<Result<std::string>(Snapshot&)>& adjust);

}  // namespace accelup::fleet
