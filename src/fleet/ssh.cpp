#include <algorithm>

#include "base/lists.hpp"
#include "base/node_names.hpp"
#include "base/text.hpp"
#include "fleet/engines.hpp"

namespace accelup::fleet {
namespace {

constexpr size_t host_file_limit = size_t{16} << 20U;

/// ssh would take a leading dash for an option, and hands the name to a ProxyCommand's shell.
bool is_host_name(std::string_view name) {
  return !name.empty() && !name.starts_with('-') && !contains(name, "@-") &&
         std::ranges::all_of(name, [](char c) {
           return is_name_character(c) || static_cast<unsigned char>(c) > 0x7F ||
                  contains(".-@:%+", std::string_view(&c, 1));
         });
}

struct Destination {
  std::string name;  ///< As the report shows it.
  std::string host;
  std::optional<std::string> port;
};

Destination destination_of(std::string entry) {
  if (entry.starts_with("ssh://")) entry = after(entry, "://");
  const size_t colon = entry.rfind(':');
  const bool is_bracketed = contains(entry, "[") && contains(entry, "]");
  const bool has_number =
      is_bracketed ? contains(entry, "]:") : std::ranges::count(entry, ':') == 1;
  const auto number =
      has_number ? parse_number(std::string_view(entry).substr(colon + 1)) : std::nullopt;
  std::string host = number ? entry.substr(0, colon) : entry;
  if (is_bracketed) std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  // In MPICH's files a small number counts processes.
  if (!number || (*number != 22 && *number < 1024)) return {number ? host : entry, host};
  return {entry, host, std::to_string(*number)};
}

/// Also the files of MPI, pdsh and Ansible, whose further words on a line are settings.
Result<std::vector<std::string>> entries_in(std::string_view text) {
  std::vector<std::string> entries;
  bool lists_hosts = true;
  for (const std::string_view whole : lines_of(text)) {
    const std::string line =
        replace_all(replace_all(before(whole, "#"), "\u00A0", " "), "\u3000", " ");
    const std::string_view bare = trim(line);
    if (bare.size() > 2 && bare.starts_with('[') && bare.ends_with(']') && is_letter(bare[1]) &&
        std::ranges::count(bare, ':') < 2) {
      lists_hosts = !contains(bare, ":");
      continue;
    }
    for (const std::string_view word : split(lists_hosts ? bare : "", " \t")) {
      if (contains(word, "=") && !word.starts_with('-')) break;
      auto names = names_in_list(word);
      if (!names) return names.error();
      append(entries, std::move(*names));
      if (entries.size() > most_nodes)
        return Error{msg("fleet.too_many", {{"limit", std::to_string(most_nodes)}})};
    }
  }
  return entries;
}

}  // namespace

Result<Contacts> contacts_by_ssh(const Host& host, const std::string& host_file,
                                 const std::shared_ptr<Courier>& courier) {
  auto bytes = read_input(host_file, host_file_limit);
  if (!bytes) return Error{describe(bytes.error(), host_file), msg("fleet.host_file_hint")};
  const auto entries = entries_in(as_utf8(std::move(*bytes)));
  if (!entries) return entries.error();
  if (entries->empty())
    return Error{msg("fleet.no_hosts", {{"path", host_file}}), msg("fleet.host_file_hint")};
  const auto ssh = host.find_program("ssh");
  if (!ssh) return Error{msg("fleet.no_engine", {{"name", "ssh"}}), msg("fleet.ssh_hint")};

  const auto shared = std::make_shared<Route>(Route{{*ssh}, host.variables});
  // The first value of an option wins, so the user's go before ours.
  append(shared->words, courier->errand().engine_words);
  append(shared->words, {"-T", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"});
  Contacts contacts;
  for (const std::string& entry : *entries) {
    const Destination destination = destination_of(entry);
    contacts.push_back({destination.name, [=]() -> Reply {
                          if (!is_host_name(destination.host))
                            return Silence{State::down, msg("fleet.not_a_host")};
                          Route route = *shared;
                          if (destination.port) append(route.words, {"-p", *destination.port});
                          append(route.words,
                                 {"--", destination.host, "sh -c " + shell_quoted(bootstrap)});
                          return courier->run(route);
                        }});
  }
  return contacts;
}

}  // namespace accelup::fleet
