#include "install/site.hpp"

#include <algorithm>
#include <random>

#include "base/path.hpp"
#include "base/text.hpp"
#include "store/home.hpp"

namespace accelup {

Site::Site(Host given_host, std::string given_home, Config given_config, Listener given_listener)
    : host(std::move(given_host)),
      home(std::move(given_home)),
      config(std::move(given_config)),
      listener(std::move(given_listener)),
      store(home),
      settings(transfer_settings(config, home)),
      mirror(config.get("mirror")) {}

Site::~Site() {
  for (const std::string& folder : scratch_folders_) disk::remove(folder);
  if (lock_) disk::remove(staging_folder(home));
}

std::optional<Error> Site::lock() {
  auto acquired =
      disk::Lock::acquire(home + "/accelup.lck", [&] { listener.tell(msg("install.waiting")); });
  if (!acquired) return acquired.error();
  lock_.emplace(std::move(*acquired));
  // What cannot be deleted yet, such as a file that is open over NFS, goes next time.
  disk::remove(staging_folder(home));
  return std::nullopt;
}

Result<std::string> Site::scratch() {
  const std::string temporary =
      host.is_windows ? host.absolute(host.variable("TEMP").value_or(staging_folder(home)))
                      : host.variable("TMPDIR").value_or("/tmp");
  const std::string parent = lock_ ? staging_folder(home) : temporary;
  std::random_device random;
  std::string folder = parent + "/accelup-" + std::to_string(random()) + std::to_string(random());
  if (auto error = disk::make_folder(folder)) return *error;
  return scratch_folders_.emplace_back(std::move(folder));
}

Variables Site::variables_for_tools(Variables own) const {
  if (const auto index = config.get("pypi-index")) {
    own.insert({{"PIP_INDEX_URL", *index}, {"UV_DEFAULT_INDEX", *index}});
  }
  if (const auto proxy = config.get("proxy")) {
    own.insert({{"http_proxy", *proxy}, {"https_proxy", *proxy}});
  }
  own.insert(host.variables.begin(), host.variables.end());
  own.insert({{"PIP_DISABLE_PIP_VERSION_CHECK", "1"}, {"PIP_NO_INPUT", "1"}});
  return own;
}

Result<Finished> Site::attempt(std::vector<std::string> words, const Variables& more,
                               bool is_long) const {
  Command command{std::move(words), more, is_long && listener.is_watching};
  if (host.is_windows) {
    std::ranges::transform(command.words, command.words.begin(), path::native);
    for (auto& [name, value] : command.variables) value = path::native(value);
    // Python writes to a pipe in the ANSI code page, and fails on a path that it cannot spell.
    command.variables.insert({"PYTHONIOENCODING", "utf-8"});
  }
  command.variables = variables_for_tools(std::move(command.variables));
  return run_program(command);
}

Result<Finished> Site::run(std::vector<std::string> words, const Variables& more,
                           bool is_long) const {
  const std::vector<std::string> quoted = words;
  auto finished = attempt(std::move(words), more, is_long);
  if (finished && !finished->is_success) return tool_failure(quoted, *finished);
  return finished;
}

Error tool_failure(const std::vector<std::string>& words, const Finished& finished) {
  constexpr size_t lines_shown = 4;
  const std::string& printed = trim(finished.errors).empty() ? finished.output : finished.errors;
  auto lines = lines_of(printed);
  // pip says the same at each try.
  const auto is_retry = [](std::string_view line) { return contains(line, "Retrying (Retry("); };
  lines.erase(std::ranges::unique(
                  lines, [&](auto one, auto other) { return is_retry(one) && is_retry(other); })
                  .begin(),
              lines.end());
  std::vector<std::string> last;
  for (size_t index = lines.size() - std::min(lines.size(), lines_shown); index < lines.size();
       ++index) {
    last.emplace_back(trim(lines[index]).substr(0, 400));
  }
  std::vector<std::string> shown;
  shown.reserve(words.size());
  for (const std::string& word : words) shown.push_back(transfer::without_credentials(word));
  const std::string line = runs_on_windows() ? powershell_line(shown) : shell_line(shown);
  if (last.empty()) return {msg("tool.failed", {{"command", line}})};
  return {msg("tool.failed_saying", {{"command", line}, {"said", join(last, " | ")}}),
          contains(printed, "CERTIFICATE_VERIFY_FAILED")
              ? std::optional(msg("tool.certificate_hint"))
              : std::nullopt};
}

}  // namespace accelup
