
#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "cli/changing.hpp"
#include "store/garbage.hpp"
#include "store/journal.hpp"

namespace accelup::cli {

Result<Answer> run_gc(const Options& options, text::Style style) {
  const auto site = open_site(options);
  auto state = site ? load_state((*site)->home) : site.error();
  const auto garbage =
      state ? find_garbage((*site)->home, *state, !options.wants_all) : state.error();
  if (!garbage) return garbage.error();
  if (auto error = options.is_dry_run ? std::nullopt : delete_garbage((*site)->home, *garbage))
    return *error;
  const Message::Arguments size{{"size", size_text(garbage->bytes)}};
  Summary summary{.lines = {options.is_dry_run ? msg("gc.would", size) : msg("gc.done", size)},
                  .numbers = {{"freed_bytes", garbage->bytes}},
                  .lists = {{"removed", garbage->paths}},
                  .is_dry_run = options.is_dry_run};
  std::vector<std::string> lost;
  for (const Change& change : state->history) {
    if (change.action == "remove" && !state->generations.contains(change.name))
      add_once(lost, change.name);
  }
  if (!lost.empty()) summary.lines.push_back(msg("gc.for_good", {{"names", join(lost, ", ")}}));
  if (std::ranges::any_of(garbage->state.history,
                          [](auto& change) { return change.generation_before != 0; })) {
    summary.lines.push_back(msg("gc.kept_previous"));
  }
  if (!options.wants_all &&
      std::ranges::any_of(garbage->state.history, journal::is_run, &Change::name)) {
    summary.lines.push_back(msg("journal.kept"));
  }
  return answer_with(summary, options, style);
}

}  // namespace accelup::cli
