#include "probe/running_process.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "probe/entry_points.hpp"

namespace accelup {
namespace {

constexpr std::string_view deleted_mark = " (deleted)";
constexpr std::string_view nul{"\0", 1};

void read_maps(std::string_view maps, RunningProcess& process) {
  for (const std::string_view line : split(maps, "\n")) {
    const size_t slash = line.find('/');
    if (slash == std::string_view::npos) continue;
    const std::string_view file = before(line.substr(slash), deleted_mark);
    const std::string name = path::name(file);
    if (!(name.ends_with(".so") || contains(name, ".so.")) || name == "ld.so.cache") continue;
    add_once(process.mapped, std::string(file));
    if (line.ends_with(deleted_mark)) add_once(process.deleted, std::string(file));
  }
}

}  // namespace

Result<RunningProcess> attach_to_process(Host& host, const std::string& id) {
  const std::string folder = "/proc/" + id;
  const auto files = host.files;
  if (!parse_number(id) || !files->is_folder(folder)) {
    return Error{msg("process.not_found", {{"pid", id}})};
  }
  const auto maps = files->read(folder + "/maps", FileSystem::text_limit);
  if (!maps) return Error{describe(maps.error(), folder + "/maps"), msg("process.permission_hint")};

  if (maps->empty()) return Error{msg("running-process.no_program", {{"pid", id}})};

  RunningProcess process{.id = id};
  read_maps(*maps, process);
  process.program = before(files->read_link(folder + "/exe").value_or(""), deleted_mark);
  process.command = std::string(before(files->read(folder + "/cmdline", 4096).value_or({}), nul));
  host.folder = files->read_link(folder + "/cwd").value_or(host.folder);
  if (const auto variables = files->read(folder + "/environ", FileSystem::text_limit)) {
    host.variables.clear();
    for (const std::string_view entry : split(*variables, nul)) {
      host.variables.emplace(before(entry, "="), after(entry, "="));
    }
  }
  const auto own_root = files->stat("/");
  const auto its_root = files->stat(folder + "/root");
  if (host.is_live && own_root && its_root && own_root->identity != its_root->identity) {
    host.files = open_file_system(folder + "/root");
    host.is_live = false;
  }
  return process;
}

std::optional<std::string> interpreter_of(const Probe& probe, const RunningProcess& process) {
  if (!path::name(process.program).starts_with("python")) return std::nullopt;
  std::vector<std::string> candidates;
  if (contains(process.command, "/")) {
    candidates.push_back(probe.host().absolute(process.command));
  } else if (auto on_path = probe.host().find_program(process.command)) {
    candidates.push_back(std::move(*on_path));
  }
  // Servers rewrite their command line, but the modules that they loaded show the environment.
  for (const std::string& file : process.mapped) {
    if (is_in_site_packages(file)) {
      add_once(candidates, std::string(before(file, "/lib/python")) + "/bin/python");
    }
  }
  const std::string* same = first_where(
      candidates, [&](auto& other) { return probe.files().resolved(other) == process.program; });
  return same != nullptr ? *same : process.program;
}

EntryPoint describe_process(Probe& probe, const RunningProcess& process, const Snapshot& machine) {
  EntryPoint entry{.name = path::name(process.program) + "[" + process.id + "]",
                   .kind = EntryKind::process,
                   .path = process.program};
  for (const std::string& file : process.mapped) {
    const Binary& binary = probe.binaries().open(file);
    Library& library = entry.libraries.emplace_back();
    library.name =
        binary.elf ? binary.elf->links().soname.value_or(path::name(file)) : path::name(file);
    library.needed_by = process.program;
    library.found = Candidate{.file = {.path = file, .real_path = file, .size = binary.info.size},
                              .via = Via::mapped};
    for (const SearchFolder& folder : machine.library_path) {
      if (probe.files().resolved(probe.host().absolute(path::join(folder.entry, library.name))) !=
          file) {
        continue;
      }
      library.found->folder = folder.entry;
      library.found->position = static_cast<uint32_t>(&folder - machine.library_path.data() + 1);
      break;
    }
    for (const LibraryFile& copy : machine.library_files) {
      if (path::name(copy.path) == library.name && is_in_site_packages(copy.path) &&
          !has(process.mapped, copy.real_path)) {
        library.hidden.push_back({.file = copy, .via = Via::path});
      }
    }
  }
  for (const std::string& file : process.deleted) {
    entry.remarks.push_back(msg("process.deleted", {{"path", file}}));
  }
  add_gpu_code(probe, entry);
  return entry;
}

}  // namespace accelup
