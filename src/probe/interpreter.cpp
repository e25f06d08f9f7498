// Finding the interpreter that the user means.
#include "probe/interpreter.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

std::optional<std::string> interpreter_in(const Probe& probe, const std::string& folder) {
  for (const char* name : {"python3", "python"}) {
    std::string program = path::join(folder, name);
    if (probe.files().is_file(program)) return program;
  }
  return std::nullopt;
}

bool is_pyenv_shim(const Probe& probe, const std::string& program) {
  const std::string folder = path::parent(program);
  return path::name(folder) == "shims" &&
         probe.files().is_folder(path::parent(folder) + "/versions");
}

/// pyenv's order: the variable, the nearest `.python-version`, and its own file.
std::string selected_versions(const Probe& probe, const std::string& pyenv) {
  if (auto chosen = probe.host().variable("PYENV_VERSION")) return *chosen;
  for (std::string folder = probe.host().folder;; folder = path::parent(folder)) {
    std::string chosen = probe.files().text(path::join(folder, ".python-version"), 4096);
    if (!chosen.empty()) return chosen;
    if (folder == "/") return probe.files().text(pyenv + "/version", 4096);
  }
}

/// The program that a shim would start. Nothing if it hands on to the system's.
std::optional<std::string> behind_shim(const Probe& probe, const std::string& shim) {
  const std::string pyenv = path::parent(path::parent(shim));
  const std::string selected = selected_versions(probe, pyenv);
  for (const std::string_view name : split(selected, ": \t\r\n")) {
    // "3.12" stands for the newest 3.12.
    auto folders = probe.files().matching(pyenv + "/versions", std::string(name) + ".");
    std::ranges::sort(folders, std::greater(),
                      [](auto& folder) { return Version::parse(path::name(folder)); });
    folders.insert(folders.begin(), path::join(pyenv + "/versions", name));
    for (const std::string& folder : folders) {
      std::string program = folder + "/bin/" + path::name(shim);
      if (probe.files().is_file(program)) return program;
    }
  }
  return std::nullopt;
}

std::optional<std::string> search_folders(const Probe& probe,
                                          const std::vector<std::string>& folders,
                                          const std::vector<std::string>& names) {
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::string program = path::join(folder, name);
      if (!probe.files().is_file(program)) continue;
      if (!is_pyenv_shim(probe, program)) return program;
      if (auto real = behind_shim(probe, program)) return real;
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::string> find_named_interpreter(const Probe& probe, const std::string& name) {
  const std::string given = probe.host().absolute(name);
  const auto info = probe.files().stat(given);
  std::optional<std::string> found;
  if (!contains(name, "/") && !info)
    found = search_folders(probe, probe.host().folders_in("PATH"), {name});
  if (info && info->type == FileType::folder) {
    found = interpreter_in(probe, path::join(given, "bin"));
    if (!found) found = interpreter_in(probe, given);
  } else if (info && info->type == FileType::regular) {
    found = is_pyenv_shim(probe, given) ? behind_shim(probe, given) : given;
    if (!found) found = search_folders(probe, probe.host().folders_in("PATH"), {path::name(given)});
  }
  const auto is_named_python = [](const std::string& file) {
    return starts_with_any(path::name(file), {"python", "pypy"});
  };
  if (found && (is_named_python(*found) || is_named_python(probe.files().resolved(*found))))
    return *found;
  const Message refusal = msg("python.not_found", {{"path", name}});
  return Error{info || found ? refusal : refusal.because(describe(info.error(), given)),
               msg("python.hint")};
}

std::optional<std::string> find_active_interpreter(const Probe& probe) {
  std::vector<std::string> folders;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = probe.host().variable(variable))
      folders.push_back(probe.host().absolute(*prefix + "/bin"));
  }
  if (!probe.host().is_live) {
    // The PATH that an image sets is not among its files, so its usual environments are tried.
    append(folders, {"/opt/venv/bin", "/opt/conda/bin", "/app/.venv/bin", "/venv/bin"});
  }
  append(folders, probe.host().folders_in("PATH"));
  append(folders, {"/usr/local/bin", "/usr/bin"});
  return search_folders(probe, folders, {"python3", "python"});
}

}  // namespace accelup
