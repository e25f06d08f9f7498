#include "probe/compilers.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

bool is_wrapper(const std::string& real_path) {
  return is_one_of(path::name(real_path), {"ccache", "sccache", "distcc", "icecc"});
}

/// `gcc-12` and `clang-19` give their numbers.
std::optional<Version> version_in_name(const std::string& name) {
  const size_t dash = name.rfind('-');
  const auto version =
      dash == std::string::npos ? std::nullopt : Version::parse(name.substr(dash + 1));
  return version && version->tail().empty() ? version : std::nullopt;
}

/// The versions that name the compiler's private folders, such as `lib/gcc/x86_64-linux-gnu/12`.
std::vector<Version> installed_versions(const FileSystem& files, const std::string& prefix,
                                        bool is_clang) {
  std::vector<std::string> folders{prefix + "/lib/clang", prefix + "/lib64/clang"};
  if (!is_clang) {
    folders.clear();
    for (const char* parent : {"/lib/gcc", "/lib64/gcc", "/libexec/gcc"})
      append(folders, files.matching(prefix + parent, ""));
  }
  std::vector<Version> versions;
  for (const std::string& folder : folders) {
    for (const std::string& name : files.names_in(folder)) {
      if (const auto version = Version::parse(name)) add_once(versions, *version);
    }
  }
  return versions;
}

/// GCC's driver holds its full version as a string of its own.
std::optional<Version> gcc_version_in(const ElfFile& driver, uint32_t major) {
  const std::string number = std::to_string(major) + ".";
  const std::string mark = '\0' + number;
  for (auto rest = after_in_binary(driver.constants(), mark); !rest.empty();
       rest = after_in_binary(rest, mark)) {
    auto version = Version::parse_leading(number + std::string(rest.substr(0, 12)));
    if (version && version->size() == 3) return version;
  }
  return std::nullopt;
}

Compiler describe_compiler(Probe& probe, const std::string& program) {
  const std::string real = probe.files().resolved(program);
  const bool is_clang = contains(path::name(real), "clang");
  Compiler compiler{is_clang ? "clang" : "gcc", program, version_in_name(path::name(real))};
  if (!compiler.version) compiler.version = version_in_name(path::name(program));
  std::vector<Version> candidates =
      installed_versions(probe.files(), path::parent(path::parent(real)), is_clang);
  if (compiler.version) {
    std::erase_if(candidates,
                  [&](auto& version) { return !version.agrees_with(*compiler.version); });
    add_once(candidates, *compiler.version);
  }
  const ElfFile* driver = is_clang ? nullptr : probe.binaries().elf(real);
  for (const Version& candidate : candidates) {
    if (auto exact =
            driver != nullptr ? gcc_version_in(*driver, candidate.major_number()) : std::nullopt) {
      return {compiler.family, program, exact};
    }
  }
  if (!candidates.empty() && (compiler.version || candidates.size() == 1))
    compiler.version = candidates.front();
  return compiler;
}

bool is_compiler_name(const std::string& name) {
  const std::string_view base =
      version_in_name(name) ? std::string_view(name).substr(0, name.rfind('-')) : name;
  return is_one_of(base, {"gcc", "clang"}) || base.ends_with("-conda-linux-gnu-gcc");
}

}  // namespace

std::optional<std::string> find_compiler(const Probe& probe, const std::string& name) {
  if (contains(name, "/")) return probe.host().absolute(name);
  std::vector<std::string> folders = probe.host().folders_in("PATH");
  if (!probe.host().is_live) add_once(folders, "/usr/bin");
  for (const std::string& folder : folders) {
    std::string program = path::join(folder, name);
    if (probe.files().is_file(program) && !is_wrapper(probe.files().resolved(program)))
      return program;
  }
  return std::nullopt;
}

std::vector<Compiler> probe_compilers(Probe& probe, const std::vector<std::string>& extra) {
  const FileSystem& files = probe.files();
  std::vector<Compiler> compilers;
  std::vector<std::string> seen;
  const auto add = [&](const std::string& program, bool even_if_seen) {
    const std::string real = files.resolved(program);
    if (!files.is_file(real) || is_wrapper(real) || (has(seen, real) && !even_if_seen)) return;
    seen.push_back(real);
    compilers.push_back(describe_compiler(probe, program));
  };
  for (const std::string& program : extra) add(program, true);

  std::vector<std::string> folders;
  // WSL adds Windows' folders to PATH, which are slow to list and hold no compiler for Linux.
  for (const std::string& folder : probe.host().folders_in("PATH")) {
    if (!folder.starts_with("/mnt/c/")) add_once(folders, files.resolved(folder));
  }
  add_once(folders, "/usr/bin");
  for (const std::string& toolset : files.matching("/opt/rh", ""))
    folders.push_back(toolset + "/root/usr/bin");
  for (const std::string& folder : folders) {
    for (const std::string& name : files.names_in(folder)) {
      if (is_compiler_name(name)) add(path::join(folder, name), false);
    }
  }
  return compilers;
}

}  // namespace accelup
