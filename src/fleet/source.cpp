#include "fleet/source.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/node_names.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "host/disk.hpp"
#include "host/system.hpp"
#include "machine/snapshot_json.hpp"

namespace accelup::fleet {
namespace {

/// Not any ending, since `gpu01.example.org` has one.
std::string without_ending(const std::string& name) {
  const size_t dot = name.rfind('.');
  const bool has_one =
      dot != std::string::npos &&
      is_one_of(to_lower(name.substr(dot)), {".json", ".txt", ".md", ".log", ".out"});
  return has_one ? name.substr(0, dot) : name;
}

Reply read_file(const std::string& path) {
  const auto info = disk::files().stat(path);
  const auto refuse = [&](IoError error) {
    return Silence{State::unreadable, describe(error, path)};
  };
  if (!info) return refuse(info.error());
  if (info->size > snapshot_size_limit) return refuse(IoError::too_large);
  auto bytes = disk::files().read(path, snapshot_size_limit);
  if (!bytes) return refuse(bytes.error());
  return as_utf8(std::move(*bytes));
}

}  // namespace

Result<Contacts> contacts_in_folder(const std::string& folder) {
  if (disk::files().is_file(folder))
    return Error{msg("fleet.not_a_folder", {{"path", folder}}), msg("fleet.folder_hint")};
  auto names = disk::files().list(folder);
  if (!names) return Error{describe(names.error(), folder)};
  std::erase_if(*names, [&](const std::string& name) {
    return name.starts_with('.') || is_one_of(to_lower(name), {"thumbs.db", "desktop.ini"}) ||
           name.ends_with(".html") || disk::files().is_folder(path::join(folder, name));
  });
  if (names->empty())
    return Error{msg("fleet.empty_folder", {{"path", folder}}), msg("fleet.folder_hint")};
  if (names->size() > most_nodes)
    return Error{msg("fleet.too_many", {{"limit", std::to_string(most_nodes)}})};
  std::multiset<std::string> stems;
  for (const std::string& name : *names) stems.insert(without_ending(name));
  Contacts contacts;
  for (const std::string& name : *names) {
    const std::string stem = without_ending(name);
    const bool is_clear = stems.count(stem) == 1 && !std::ranges::binary_search(*names, stem);
    const std::string path = path::join(folder, name);
    contacts.push_back({is_clear ? stem : name, [path] { return read_file(path); }, path});
  }
  return contacts;
}

Result<std::vector<std::string>> names_in_list(std::string_view list) {
  if (auto names = expand_names(list)) return std::move(*names);
  return Error{msg("fleet.bad_list", {{"list", std::string(list.substr(0, 100))},
                                      {"limit", std::to_string(most_nodes)}}),
               msg("fleet.list_hint")};
}

std::optional<Error> narrow(Contacts& contacts, const std::vector<std::string>& wanted) {
  std::ranges::stable_sort(contacts, is_named_before, &Contact::name);
  contacts.erase(std::ranges::unique(contacts, {}, &Contact::name).begin(), contacts.end());
  if (wanted.empty()) return std::nullopt;
  const auto names = names_in_list(join(wanted, ","));
  if (!names) return names.error();
  std::set<std::string> unseen(names->begin(), names->end());
  std::erase_if(contacts, [&](const Contact& contact) { return unseen.erase(contact.name) == 0; });
  if (unseen.empty() && !contacts.empty()) return std::nullopt;
  return Error{msg("fleet.no_such_node", {{"name", unseen.empty() ? "''" : *unseen.begin()}})};
}

void ask_all(const Contacts& contacts, size_t at_once,
             const std::function<void(size_t index, Reply reply)>& take) {
  std::atomic<size_t> next = 0;
  const Task drain = [&] {
    for (size_t index = next++; index < contacts.size(); index = next++)
      take(index, contacts[index].ask());
  };
  run_together(std::vector<Task>(std::min(contacts.size(), at_once), drain));
}

}  // namespace accelup::fleet
