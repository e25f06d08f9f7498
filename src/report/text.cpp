#include "report/text.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/snapshot_json.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace accelup::text {
namespace {

/// Keeps the requirements that apply: those of no extra, or of one that some package asks for.
void drop_unused_extras(PythonEnvironment& python) {
  std::vector<std::string> asked;
  for (const Package& package : python.packages) {
    for (const Requirement& requirement : package.requirements) {
      if (!requirement.extra) append(asked, requirement.extras);
    }
  }
  for (Package& package : python.packages) {
    std::erase_if(package.requirements,
                  [&](auto& need) { return need.extra && !has(asked, *need.extra); });
  }
}

/// Drops what no finding rests on, to fit the size limit of a comment.
Snapshot abridged(Snapshot machine) {
  bool is_all_found = true;
  for (EntryPoint& entry : machine.entry_points) {
    is_all_found &= std::ranges::all_of(entry.libraries,
                                        [](auto& library) { return library.found.has_value(); });
    if (!entry.missing_symbols.empty() || !entry.missing_versions.empty()) continue;
    std::erase_if(entry.libraries, [](const Library& library) {
      return library.found && !library.found->file.product;
    });
  }
  std::erase_if(machine.library_files, [&](const LibraryFile& file) {
    return is_all_found && file.product != "driver" && file.product != "cudnn" &&
           std::ranges::none_of(machine.components,
                                [&](auto& component) { return component.path == file.path; });
  });
  if (auto python = machine.python.value()) {
    drop_unused_extras(*python);
    machine.python = std::move(*python);
  }
  return machine;
}

}  // namespace

std::string diff(const std::vector<Difference>& found, Style style) {
  Page page(style.has_colour);
  if (found.empty()) page.add(msg("report.no_differences")).end_line();
  for (const Difference& difference : found) {
    page.add(difference.fact, Tone::bold).end_line();
    if (difference.left) page.add("  - " + *difference.left, Tone::red).end_line();
    if (difference.right) page.add("  + " + *difference.right, Tone::green).end_line();
  }
  return page.text();
}

std::string failure(const Error& error, Style style) {
  Page page(style.has_colour);
  page.add(msg("report.error"), Tone::red).add(" ").add(error.message).end_line();
  if (error.hint) page.add(msg("report.hint"), Tone::cyan).add(" ").add(*error.hint).end_line();
  return page.text();
}

std::string markdown(const Snapshot& machine) {
  // An indented block, which unlike a fence no text inside can close.
  const std::string report =
      "    " +
      replace_all(trim(doctor(machine, diagnose(machine), {.is_verbose = true})), "\n", "\n    ");
  return "### accelup doctor\n\n" + replace_all(report, "\n    \n", "\n\n") +
         "\n\n<details><summary>" + words(msg("report.snapshot_summary")) +
         "</summary>\n\n```json\n" + write_snapshot(abridged(machine), {}, Layout::one_line) +
         "```\n\n</details>\n";
}

}  // namespace accelup::text
