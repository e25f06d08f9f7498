// What an interpreter would put on `sys.path`.
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "probe/interpreter.hpp"

namespace accelup {
namespace {

std::optional<Version> version_in_name(const std::string& file) {
  const auto version = Version::parse_leading(after(path::name(file), "python"));
  return version && version->size() >= 2 ? version : std::nullopt;
}

/// The library folder's name under a prefix, such as `python3.12` or `python3.13t`.
std::optional<std::string> library_name(const FileSystem& files, const std::string& prefix,
                                        const std::optional<Version>& version) {
  std::optional<std::string> best;
  for (const char* lib : {"lib", "lib64"}) {
    for (const std::string& folder : files.matching(path::join(prefix, lib), "python")) {
      const auto named = version_in_name(folder);
      // conda links python3.1 to python3.11, and the higher number is the real one.
      if (!named || (version && !named->agrees_with(*version)) ||
          (best && named <= version_in_name(*best))) {
        continue;
      }
      if (files.is_folder(folder)) best = path::name(folder);
    }
  }
  return best;
}

class PathBuilder {
 public:
  PathBuilder(Probe& probe, std::vector<std::string>& folders) : probe_(probe), folders_(folders) {}

  bool add(const std::string& folder) {
    const auto info = probe_.files().stat(folder);
    if (!info && info.error() != IoError::not_found) {
      probe_.note_unreadable(describe(info.error(), folder));
    }
    if (!info || info->type != FileType::folder || has(seen_, info->identity)) return false;
    seen_.push_back(info->identity);
    folders_.push_back(contains(folder, "..") ? probe_.files().resolved(folder)
                                              : path::tidy(folder));
    return true;
  }

  /// A site folder also brings the folders that its `.pth` files name.
  void add_site(const std::string& site) {
    add(site);
    for (const std::string& file : probe_.files().matching(site, "", ".pth")) {
      if (path::name(file).starts_with('.')) continue;
      const std::string text = probe_.text_or_note(file, 262144);
      for (const std::string_view line : lines_of(text)) {
        if (!starts_with_any(line, {"#", "import ", "import\t"}) && !trim(line).empty()) {
          add(path::join(site, trim(line)));
        }
      }
    }
    for (const std::string& finder : probe_.files().matching(site, "__editable__", "_finder.py")) {
      add_editable(probe_.files().text(finder, 262144));
    }
  }

  void add_prefix(const std::string& prefix, const std::string& library) {
    // Debian's and Fedora's own interpreters put pip's packages under /usr/local.
    if (prefix == "/usr") {
      add_site("/usr/local/lib/" + library + "/dist-packages");
      add_site("/usr/lib/python3/dist-packages");
      add_site("/usr/lib/" + library + "/dist-packages");
      if (!probe_.files().is_folder("/usr/lib/python3/dist-packages")) {
        add_prefix("/usr/local", library);
      }
    }
    for (const char* lib : {"lib/", "lib64/"}) {
      const std::string site = path::join(prefix, lib + library + "/site-packages");
      if (const auto info = probe_.files().stat(site); !info || !has(sites_, info->identity)) {
        if (info) sites_.push_back(info->identity);
        add_site(site);
      }
    }
  }

 private:
  /// An editable install by setuptools maps names to folders: `MAPPING = {'torch': '/src/torch'}`.
  void add_editable(std::string_view finder) {
    for (const std::string_view word : split(before(after(finder, "\nMAPPING"), "}"), "'\"")) {
      if (word.starts_with('/')) add(path::parent(word));
    }
  }

  Probe& probe_;
  std::vector<std::string>& folders_;
  std::vector<std::pair<uint64_t, uint64_t>> seen_, sites_;
};

std::string kind_of(const FileSystem& files, const std::string& prefix,
                    const std::optional<std::string>& config) {
  if (config) return value_of(*config, "uv", '=') ? "uv" : "venv";
  if (files.is_folder(path::join(prefix, "conda-meta"))) return "conda";
  return contains(prefix, "pyenv/versions/") ? "pyenv" : "system";
}

/// The patch level is in a header or in conda's records, not in any folder's name.
std::optional<Version> exact_version(const FileSystem& files, const std::string& base,
                                     const std::string& library) {
  for (const std::string& record : files.matching(path::join(base, "conda-meta"), "python-3.")) {
    return Version::parse_leading(after(path::name(record), "-"));
  }
  const std::string header =
      files.text(path::join(base, "include/" + library + "/patchlevel.h"), 65536);
  return Version::parse_leading(macro_of(header, "PY_VERSION").value_or(""));
}

}  // namespace

PythonEnvironment read_environment(Probe& probe, const std::string& interpreter) {
  const FileSystem& files = probe.files();
  const Host& host = probe.host();
  PythonEnvironment python{.interpreter = interpreter};

  // A virtual environment is told by the path that the interpreter was started by, links and all.
  std::optional<std::string> config;
  const std::string bin = path::parent(interpreter);
  const std::string above = path::parent(contains(bin, "..") ? files.resolved(bin) : bin);
  for (const std::string& folder : {bin, above}) {
    if (files.exists(path::join(folder, "pyvenv.cfg"))) {
      config = probe.text_or_note(path::join(folder, "pyvenv.cfg"), 65536);
    }
  }
  const std::string real = files.resolved(interpreter);
  std::string base = host.variable("PYTHONHOME").value_or(path::parent(path::parent(real)));
  if (const auto home = value_of(config.value_or(""), "home", '=');
      home && path::is_inside(real, above)) {
    base = path::parent(files.resolved(*home));  // The interpreter is a copy, not a link.
  }
  python.prefix = config ? above : base;
  python.kind = kind_of(files, python.prefix, config);

  python.version = version_in_name(real);
  for (const char* key : {"version", "version_info"}) {
    const auto stated =
        Version::parse_leading(value_of(config.value_or(""), key, '=').value_or(""));
    if (stated && (!python.version || stated->agrees_with(*python.version))) {
      python.version = stated;
    }
  }
  auto found = library_name(files, python.prefix, python.version);
  if (!found && config) found = library_name(files, python.prefix, std::nullopt);
  if (!found && python.prefix == "/usr") found = library_name(files, "/usr/local", python.version);
  // A free-threaded build stands beside the usual one, and has packages of its own.
  if (const std::string own = path::name(real);
      found && version_in_name(own) && files.is_folder(path::join(python.prefix, "lib/" + own))) {
    found = own;
  }
  const std::string library =
      found.value_or("python" + python.version.value_or(Version{3}).first(2).text());
  if (!python.version && found) python.version = version_in_name(*found);
  if (const auto exact = exact_version(files, base, library);
      exact && python.version && exact->agrees_with(*python.version)) {
    python.version = exact;
  }

  python.is_externally_managed =
      !config && files.exists(path::join(base, "lib/" + library + "/EXTERNALLY-MANAGED"));

  PathBuilder search_path(probe, python.search_path);
  // An empty entry stands for the working folder.
  if (const auto list = host.variable("PYTHONPATH")) {
    for (const std::string_view entry : split_keeping_empty(*list, ":")) {
      search_path.add(host.absolute(entry));
    }
  }
  if (config) search_path.add_prefix(python.prefix, library);
  if (config &&
      to_lower(value_of(*config, "include-system-site-packages", '=').value_or("")) != "true") {
    return python;
  }
  if (!host.variable("PYTHONNOUSERSITE")) {
    const std::string user =
        host.variable("PYTHONUSERBASE").value_or(host.variable("HOME").value_or("") + "/.local");
    search_path.add_site(host.absolute(user + "/lib/" + library + "/site-packages"));
  }
  search_path.add_prefix(base, library);
  return python;
}

}  // namespace accelup
