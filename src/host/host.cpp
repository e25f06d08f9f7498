#include "host/host.hpp"

#include <cmath>
#include <cstdlib>

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {

std::optional<std::string> Host::variable(const std::string& name) const {
  const auto found = variables.find(is_windows ? to_upper(name) : name);
  if (found == variables.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::string Host::absolute(std::string_view path) const {
  if (!is_windows) return path::tidy(path::join(folder, path));
  std::string whole = path::portable(path);
  if (whole.size() == 2 && whole[1] == ':') whole = path::portable(whole + "/");
  if (whole.starts_with('/')) whole.insert(0, before(folder, "/"));
  // Windows takes `..` off the text, whatever links there are.
  whole = path::join(folder, whole);
  std::string reached = path::tidy(std::string(before(whole, "/")) + "/");
  for (const std::string_view name : split(after(whole, "/"), "/")) {
    if (name != ".") reached = name == ".." ? path::parent(reached) : path::join(reached, name);
  }
  return reached;
}

std::vector<std::string> Host::folders_in(const std::string& variable) const {
  std::vector<std::string> folders;
  const std::string value = this->variable(variable).value_or("");
  for (const std::string_view entry : split(value, is_windows ? ";" : ":")) {
    add_once(folders, absolute(is_windows ? trim(entry, "\" ") : entry));
  }
  return folders;
}

std::optional<std::string> Host::find_program(const std::string& name) const {
  std::vector<std::string> endings{".exe", ".com", ".bat", ".cmd"};
  const auto is_given = [&](const std::string& ending) { return to_lower(name).ends_with(ending); };
  if (!is_windows || std::ranges::any_of(endings, is_given)) endings = {""};
  for (const std::string& candidate : folders_in("PATH")) {
    for (const std::string& ending : endings) {
      std::string program = path::join(candidate, name + ending);
      if (files->is_file(program)) return program;
    }
  }
  return std::nullopt;
}

std::string as_utf8(std::string bytes) {
  std::string text = decode_text(std::move(bytes));
  return is_utf8(text) ? text : utf8_from_gbk(text).value_or(escape_stray_bytes(text));
}

Result<Host> open_host(const std::optional<std::string>& root) {
  Host host{.files = open_file_system(std::nullopt),
            .variables = current_variables(),
            .folder = current_folder(),
            .user = current_user(),
            .processor = current_processor(),
            .is_live = !root,
            .is_windows = runs_on_windows()};
  if (const auto limit = host.variable("ACCELUP_WORKER_TIMEOUT")) {
    const double seconds = std::strtod(limit->c_str(), nullptr);
    if (std::isnan(seconds) || seconds <= 0 || seconds > 3600) {
      return Error{msg("host.bad_timeout", {{"value", *limit}})};
    }
    host.worker_limit = std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000));
  }
  if (!root) return host;

  const std::string folder = host.absolute(*root);
  if (root->empty() || !host.files->is_folder(folder)) {
    return Error{msg("host.root_not_folder", {{"path", *root}}), msg("host.root_hint")};
  }
  if (const auto names = host.files->list(folder); !names) {
    return Error{describe(names.error(), folder)};
  }
  host.files = open_file_system(folder);
  host.folder = "/";
  host.is_windows = false;
  return host;
}

bool can_redraw(Stream stream) {
  return is_terminal(stream) && current_variables()["TERM"] != "dumb";
}

}  // namespace accelup
