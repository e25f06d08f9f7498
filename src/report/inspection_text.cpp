#include <map>

#include "base/path.hpp"
#include "base/text.hpp"
#include "report/page.hpp"
#include "report/text.hpp"
#include "report/wording.hpp"
#include "rules/evidence.hpp"

namespace accelup::text {
namespace {

std::string describe_place(const Candidate& candidate) {
  std::string how = label_of(candidate.via);
  if (candidate.via == Via::default_folder) how = words(msg("inspect.default_folder"));
  if (candidate.via == Via::interpreter) how = words(msg("inspect.interpreter"));
  if (candidate.position != 0) {
    how = words(
        msg("inspect.entry", {{"via", how}, {"position", std::to_string(candidate.position)}}));
  }
  return candidate.file.path +
         (candidate.file.version ? "  " + candidate.file.version->text() : "") +
         (how.empty() ? "" : "  (" + how + ")");
}

void add_libraries(Page& page, const Inspection& inspected, Phase phase, const Message& heading) {
  std::vector<std::vector<std::string>> rows;
  for (const Library* library : inspected.libraries) {
    if (library->phase != phase) continue;
    const Message missing = msg("inspect.not_found", {{"caller", path::name(library->needed_by)}});
    rows.push_back({library->name, library->found ? describe_place(*library->found)
                                                  : words(library->damage.value_or(missing))});
    for (const Candidate& copy : library->hidden) {
      rows.push_back({"", words(msg("inspect.hides", {{"place", describe_place(copy)}}))});
    }
    for (const std::string& file : library->passed_over) {
      rows.push_back({"", std::string(trim(words(msg("evidence.passes_over", {{"path", file}}))))});
    }
  }
  if (!rows.empty()) page.gap().add(heading, Tone::bold).end_line().table(rows, "  ");
}

/// One wrong library can leave hundreds unresolved, which would bury the rest of the page.
void add_missing_symbols(Page& page, const EntryPoint& entry) {
  constexpr size_t shown_per_file = 3;
  std::map<std::string_view, size_t> seen;
  for (const MissingSymbol& missing : entry.missing_symbols) {
    const size_t earlier = seen[missing.needed_by]++;
    if (earlier < shown_per_file) {
      page.add(what_is_missing(missing), Tone::red).end_line();
    } else if (earlier == shown_per_file) {
      page.add("  ").add(msg("loader.more_symbols"), Tone::dim).end_line();
    }
  }
}

void add_code(Page& page, const GpuCode& code) {
  page.gap().add(msg("inspect.gpu_code", {{"name", path::name(code.path)}}), Tone::bold).end_line();
  std::vector<std::string> machine_code;
  std::vector<std::string> ptx;
  for (const GpuTarget& target : code.targets) {
    std::string text = target.name + " (" + std::to_string(target.count) +
                       (target.isa ? ", ISA " + target.isa->text() : "") + ")";
    (is_ptx(target) ? ptx : machine_code).push_back(std::move(text));
  }
  const auto listed = [](const std::vector<std::string>& targets) {
    return targets.empty() ? words(msg("summary.none")) : join(targets, "  ");
  };
  page.table({{words(msg("inspect.machine_code")), listed(machine_code)}, {"PTX", listed(ptx)}},
             "  ");
  if (code.damage) page.add("  ").add(*code.damage, Tone::yellow).end_line();
}

Message describe_fit(const GpuFit& fit) {
  if (fit.unreadable_isa) {
    return msg("inspect.fit_ptx_too_new", {{"isa", fit.unreadable_isa->text()}});
  }
  if (fit.unsupported_cuda) {
    return msg("fatbin.driver_too_old", {{"cuda", fit.unsupported_cuda->text()}});
  }
  if (fit.fit == Fit::yes) return msg("inspect.fit_yes");
  if (fit.fit == Fit::jit) return msg("inspect.fit_jit");
  return fit.fit == Fit::no ? msg("inspect.fit_no") : msg("inspect.fit_unknown");
}

Tone tone_of(Fit fit) {
  if (runs(fit)) return Tone::green;
  return fit == Fit::no ? Tone::red : Tone::yellow;
}

}  // namespace

std::string inspection(const Inspection& inspected, Style style) {
  const EntryPoint& entry = *inspected.entry;
  Page page(style.has_colour);
  page.add(entry.path).end_line();
  add_libraries(page, inspected, Phase::start, msg("inspect.libraries"));
  add_libraries(page, inspected, Phase::gpu_use, msg("inspect.opened_later"));
  page.gap();
  for (const MissingVersion& missing : entry.missing_versions) {
    page.add(what_is_missing(missing), Tone::red).end_line();
  }
  add_missing_symbols(page, entry);
  for (const Message& remark : entry.remarks) page.add(remark, Tone::yellow).end_line();
  for (const GpuCode& code : entry.gpu_code) add_code(page, code);
  if (entry.gpu_code.empty()) return page.gap().add(msg("inspect.no_gpu_code")).end_line().text();
  for (const auto& [gpu, fit] : inspected.runs_on) {
    page.add("  " + gpu + ": ").add(describe_fit(fit), tone_of(fit.fit)).end_line();
  }
  if (inspected.runs_on.empty()) {
    page.add("  ").add(msg("inspect.name_a_gpu"), Tone::dim).end_line();
  }
  return page.text();
}

}  // namespace accelup::text
