// Files that are damaged or could not be read.
#include <algorithm>

#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

FixStep replace_file(const Snapshot& machine, const EntryPoint& entry, const Message& damage) {
  const auto file = damage.arguments.find("path");
  if (file != damage.arguments.end()) {
    for (const LibraryFile& known : machine.library_files) {
      const Package* package =
          known.path == file->second ? find_package(machine, known.package.value_or("")) : nullptr;
      if (package == nullptr) continue;
      return fix::pip_install(machine, msg("library-corrupt.reinstall"),
                              {"--force-reinstall", "--no-deps", "--no-cache-dir",
                               package->name + "==" + package->version.text()});
    }
  }
  return fix::manual(entry.kind == EntryKind::driver ? msg("library-corrupt.driver")
                                                     : msg("library-corrupt.replace"));
}

void library_corrupt(const Snapshot& machine, Verdict& verdict) {
  for (const EntryPoint& entry : machine.entry_points) {
    for (const Library& library : entry.libraries) {
      if (!library.damage) continue;
      Severity severity = library.phase == Phase::start ? Severity::error : failure_on_gpu(machine);
      if (library.name == "libcuda.so" || library.name == "libnvidia-ml.so.1")
        severity = Severity::warning;
      verdict.report(severity, *library.damage)
          .about(entry.name)
          .shown_by(how_it_loads(library))
          .fixed_by(replace_file(machine, entry, *library.damage));
    }
    for (const GpuCode& code : entry.gpu_code) {
      if (!code.damage) continue;
      verdict.warning(msg("library-corrupt.gpu_code", {{"path", code.path}}))
          .about(entry.name)
          .shown_by(*code.damage)
          .fixed_by(fix::manual(msg("library-corrupt.replace")));
    }
  }
}

void input_unreadable(const Snapshot& machine, Verdict& verdict) {
  constexpr size_t shown = 10;
  std::vector<Message> lines;
  const auto add = [&](const Message& line) {
    if (lines.size() < shown && std::ranges::find(lines, line) == lines.end())
      lines.push_back(line);
  };
  std::ranges::for_each(machine.unreadable, add);
  for (const EntryPoint& entry : machine.entry_points) std::ranges::for_each(entry.remarks, add);
  if (lines.empty()) return;
  verdict.note(msg("input-unreadable.message"))
      .shown_by(std::move(lines))
      .fixed_by(fix::manual(msg("input-unreadable.mend")));
}

}  // namespace

Rules input_rules() {
  return {
      {"library-corrupt", library_corrupt, {"vendor-library-failed"}},
      {"input-unreadable", input_unreadable},
  };
}

}  // namespace accelup
