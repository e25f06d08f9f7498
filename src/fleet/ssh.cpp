#include <algorithm>

#include "base/lists.hpp"
#include "base/node_names.hpp"
#include "base/text.hpp"
#include "fleet/engines.hpp"
#include "report/wording.hpp"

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
  const bool is_url = entry.starts_with("ssh://");
  if (is_url) entry = after(entry, "://");
  const size_t colon = entry.rfind(':');
  const bool is_bracketed = contains(entry, "[") && contains(entry, "]");
  const bool has_number =
      is_bracketed ? contains(entry, "]:") : std::ranges::count(entry, ':') == 1;
  const auto number =
      has_number ? parse_number(std::string_view(entry).substr(colon + 1)) : std::nullopt;
  std::string host = number ? entry.substr(0, colon) : entry;
  if (is_bracketed) std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  // In MPICH's files a small number counts processes.
  if (!number || (*number != 22 && *number < 1024 && !is_url)) return {number ? host : entry, host};
  return {entry, host, std::to_string(*number)};
}

bool is_heading(std::string_view line) {
  return line.starts_with('[') && line.ends_with(']') && std::ranges::count(line, ':') < 2 &&
         std::ranges::any_of(line, is_letter);
}

/// The hosts of one line, without the settings that follow them.
std::vector<std::string> hosts_on(std::string_view line) {
  auto words = split(line, " \t");
  std::vector<std::string> hosts;
  for (size_t index = 0; index < words.size(); ++index) {
    std::string word(before(words[index], ":ifhn="));
    const bool is_setting = (contains(word, "=") && !word.starts_with('-')) ||
                            (index + 1 < words.size() && words[index + 1].starts_with('='));
    if (is_setting || (index > 0 && parse_number(word))) break;
    // Ansible writes a range as [01:04].
    const std::string range(before(after(word, "["), "]"));
    if (parse_number(before(range, ":")) && parse_number(after(range, ":")))
      word = replace_all(word, range, replace_all(range, ":", "-"));
    hosts.push_back(std::move(word));
  }
  return hosts;
}

/// Also the files of MPI, pdsh and Ansible.
Result<std::vector<std::string>> entries_in(std::string_view text) {
  std::vector<std::string> entries;
  bool lists_hosts = true;
  for (const std::string_view whole : lines_of(text)) {
    const std::string line(
        trim(replace_all(replace_all(before(whole, "#"), "\u00A0", " "), "\u3000", " ")));
    if (is_heading(line)) lists_hosts = !contains(line, ":");
    if (is_heading(line) || !lists_hosts || line.starts_with(';')) continue;
    for (const std::string& host : hosts_on(line)) {
      auto names = names_in_list(host);
      if (!names) return names.error();
      append(entries, std::move(*names));
      if (entries.size() > most_nodes)
        return Error{msg("fleet.too_many", {{"limit", std::to_string(most_nodes)}})};
    }
  }
  return entries;
}

Reply ask(Courier& courier, Route route, const Destination& destination) {
  if (!is_host_name(destination.host)) return Silence{State::down, msg("fleet.not_a_host")};
  if (destination.port) append(route.words, {"-p", *destination.port});
  append(route.words, {"--", destination.host, "sh -c " + shell_quoted(bootstrap)});
  Reply reply = courier.run(route);
  if (reply || !contains(words(reply.error().why), "command-line and remote command")) return reply;
  // Not from the start, since ssh refuses the option before release 7.6.
  route.words.insert(route.words.begin() + 1, "-oRemoteCommand=none");
  return courier.run(route);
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
    contacts.push_back({destination.name, [=] { return ask(*courier, *shared, destination); }});
  }
  return contacts;
}

}  // namespace accelup::fleet
