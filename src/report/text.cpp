#include "report/text.hpp"

#include "base/text.hpp"
#include "machine/snapshot_json.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace accelup::text {
namespace {

/// Drops the libraries that no rule looks at, to fit the size limit of a comment.
Snapshot abridged(Snapshot machine) {
  for (EntryPoint& entry : machine.entry_points) {
    if (!entry.missing_symbols.empty() || !entry.missing_versions.empty()) continue;
    std::erase_if(entry.libraries, [](const Library& library) {
      return library.found && !library.found->file.product;
    });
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
