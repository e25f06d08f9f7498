#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/fleet.hpp"

// Where the nodes' reports come from.
namespace accelup::fleet {

/// What a node printed, in UTF-8, or why there is nothing.
using Reply = Result<std::string, Silence>;

struct Contact {
  std::string name;
  /// Called once, from any thread.
  std::function<Reply()> ask;
  std::string path;  ///< Of its file, if it is one.
};
using Contacts = std::vector<Contact>;

/// Each file of a folder is a node, which takes the file's name.
Result<Contacts> contacts_in_folder(const std::string& folder);

/// Sorts them by name, and keeps one of each. With `wanted`, lists such as `gpu[01-04]`, it keeps
/// only those.
std::optional<Error> narrow(Contacts& contacts, const std::vector<std::string>& wanted);
Result<std::vector<std::string>> names_in_list(std::string_view list);

/// Asks so many at a time, and hands on each reply from the thread that got it.
void ask_all(const Contacts& contacts, size_t at_once,
             const std::function<void(size_t index, Reply reply)>& take);

}  // namespace accelup::fleet
