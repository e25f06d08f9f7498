#include "fleet/gather.hpp"

#include <map>
#include <mutex>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fleet/summary.hpp"
#include "host/disk.hpp"
#include "host/system.hpp"
#include "paste/paste.hpp"
#include "report/json.hpp"

namespace accelup::fleet {
namespace {

std::string file_for(const std::string& folder, const std::string& name) {
  const std::string file = replace_all(name, "/", "_") + ".json";
  return path::join(folder, runs_on_windows() ? replace_all(file, ":", "_") : file);
}

std::optional<Error> prepare_folder(const std::string& folder, const Contacts& contacts,
                                    Action action) {
  for (const Contact& contact : contacts) {
    const std::string file = file_for(folder, contact.name);
    if (action != Action::doctor && contains(disk::files().text(file, 256), "accelup-snapshot")) {
      return Error{msg("fleet.holds_snapshots", {{"path", file}})};
    }
  }
  return disk::make_folder(folder);
}

}  // namespace

Result<Report> gather(const Contacts& contacts, const Gathering& how) {
  std::optional<Error> trouble =
      how.save_in ? prepare_folder(*how.save_in, contacts, how.question.action) : std::nullopt;
  if (trouble) return *trouble;
  std::vector<std::string> names;
  for (const Contact& contact : contacts) names.push_back(contact.name);
  Summary summary(how.question.action, names);
  std::mutex mutex;
  size_t done = 0;
  ask_all(contacts, how.at_once, [&](size_t index, Reply reply) {
    auto answer = reply ? read_answer(how.question, *reply) : reply.error();
    std::optional<Error> error;
    if (how.save_in) {
      // A silent node gets a file too, or it would be forgotten, or pass with an earlier report.
      error = disk::replace_file(
          file_for(*how.save_in, names[index]),
          answer ? std::string(trim(*reply)) + "\n" : json::failure({answer.error().why}));
    }
    summary.add(index, std::move(answer));
    const std::scoped_lock lock(mutex);
    if (error) trouble = std::move(error);
    if (how.on_progress) how.on_progress(++done, contacts.size());
  });
  if (trouble) return *trouble;
  return std::move(summary).finish();
}

Result<NodeKinds> kinds_in_folder(const std::string& folder,
                                  const std::function<Result<std::string>(Snapshot&)>& adjust) {
  auto contacts = contacts_in_folder(folder);
  if (!contacts) return contacts.error();
  narrow(*contacts, {});
  // Each kind keeps its first machine alone, whichever thread reads it.
  std::map<std::string, std::pair<size_t, Snapshot>> firsts;
  std::vector<Result<const std::string*, Message>> keys(contacts->size(), Message());
  std::optional<Error> refusal;
  std::mutex mutex;
  ask_all(*contacts, usable_cores(), [&](size_t index, const Reply& reply) {
    const auto failure = reply ? error_in(*reply) : Error{reply.error().why};
    auto machine = failure ? *failure : read_machine(*reply);
    const auto key = machine ? adjust(*machine) : machine.error();
    const std::scoped_lock lock(mutex);
    if (!key) {
      if (machine) refusal = key.error();
      keys[index] = key.error().message;
      return;
    }
    auto& first = *firsts.try_emplace(*key, SIZE_MAX, Snapshot()).first;
    if (index < first.second.first) first.second = {index, std::move(*machine)};
    keys[index] = &first.first;
  });
  if (refusal) return *refusal;
  NodeKinds found;
  std::map<const std::string*, size_t> places;
  for (size_t index = 0; index < keys.size(); ++index) {
    const Contact& contact = (*contacts)[index];
    if (!keys[index]) {
      found.left_out.push_back(
          msg("fleet.left_out", {{"name", contact.name}}).because(keys[index].error()));
      continue;
    }
    const auto [place, is_new] = places.emplace(*keys[index], found.kinds.size());
    if (is_new) found.kinds.push_back({std::move(firsts[**keys[index]].second), contact.path});
    found.kinds[place->second].names.push_back(contact.name);
  }
  if (found.kinds.empty()) return Error{found.left_out.front(), msg("fleet.folder_hint")};
  return found;
}

}  // namespace accelup::fleet
