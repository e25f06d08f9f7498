#include "explain/confirmation.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/diagnose.hpp"
#include "rules/misses.hpp"

namespace accelup::explain {
namespace {

/// The log may be of another shell or environment, so a silent rule is no proof.
constexpr double share_left_when_unseen = 0.5;
/// Healthy machines have notes too, so one confirms only what the log makes likely.
constexpr double weight_that_a_note_confirms = 0.5;

bool is_about_a_missing_library(std::string_view id) {
  return is_one_of(id, {"library-missing", "library-not-on-search-path", "cudnn-major-mismatch",
                        "binary-needs-other-cuda-major"});
}

std::vector<std::string> libraries_of(const Cause& cause, const std::vector<Clue>& clues) {
  std::vector<std::string> libraries;
  for (const size_t index : cause.clues) {
    if (!clues[index].library.empty()) libraries.push_back(clues[index].library);
  }
  return libraries;
}

bool mentions(const Finding& finding, const std::string& library) {
  const auto has_it = [name = to_lower(library)](const Message& message) {
    return std::ranges::any_of(message.arguments,
                               [&](auto& argument) { return to_lower(argument.second) == name; });
  };
  return has_it(finding.message) || std::ranges::any_of(finding.evidence, has_it);
}

bool accounts_for(const Finding& finding, const Cause& cause, const std::vector<Clue>& clues) {
  if (finding.id != cause.id) return false;
  const auto libraries = libraries_of(cause, clues);
  if (is_about_a_missing_library(cause.id) && !libraries.empty()) {
    return std::ranges::any_of(libraries, [&](auto& name) { return mentions(finding, name); });
  }
  return finding.severity != Severity::note || cause.id == "no-accelerator" ||
         cause.weight >= weight_that_a_note_confirms;
}

bool is_searched(const Snapshot& machine, const std::string& folder) {
  return has(machine.configured_folders, folder) ||
         std::ranges::any_of(machine.library_path, [&](const SearchFolder& one) {
           return one.real_path == folder || path::tidy(one.entry) == folder;
         });
}

/// A soname may be all of `10.1`, and a file's name may go on after it.
bool is_release_of(const LibraryName& found, const LibraryName& wanted) {
  return (found.version->size() >= wanted.version->size() &&
          found.version->agrees_with(*wanted.version)) ||
         (wanted.stem.starts_with("libcudnn") &&
          found.version->major_number() == wanted.version->major_number());
}

/// The doctor sees only the programs that it knows, but its list of libraries serves any program.
std::optional<Finding> judge_by_libraries(const Snapshot& machine, const std::string& wanted) {
  const LibraryName name = parse_library_name(wanted);
  const bool is_cudnn = name.stem.starts_with("libcudnn");
  if (!name.version || is_one_of(name.stem, {"libcuda", "libnvidia-ml"})) return std::nullopt;
  std::optional<Finding> other_release;
  bool has_the_release = false;
  for (const LibraryFile& file : machine.library_files) {
    const LibraryName found = parse_library_name(path::name(file.path));
    const bool is_kin = found.stem == name.stem || (is_cudnn && file.product == "cudnn");
    if (file.is_stub || !is_kin || !found.version) continue;
    const Message::Arguments arguments{{"name", wanted}, {"path", file.path}};
    if (!is_release_of(found, name)) {
      other_release = {.id = is_cudnn ? "cudnn-major-mismatch" : "binary-needs-other-cuda-major",
                       .message = msg("explain.other_release", arguments)};
    } else if (found.stem != name.stem || is_searched(machine, path::parent(file.path))) {
      has_the_release = true;
    } else {
      return Finding{.id = "library-not-on-search-path",
                     .message = msg("explain.library_elsewhere", arguments)};
    }
  }
  return has_the_release ? std::nullopt : other_release;
}

std::optional<Finding> judge_by_environments(const Snapshot& machine,
                                             const std::vector<std::string>& wanted) {
  const auto copies = stored_together(machine, wanted);
  // A wheel's copy is the one that a framework wants, and a searched one was not missed here.
  const auto is_nearer = [&](const LibraryFile& file) {
    return has(wanted, path::name(file.path)) &&
           (file.package || is_searched(machine, path::parent(file.path)));
  };
  if (copies.empty() || std::ranges::any_of(machine.library_files, is_nearer)) return std::nullopt;
  const StoredLibrary& first = *copies.front();
  return Finding{
      .id = "library-not-on-search-path",
      .message = msg("explain.library_elsewhere", {{"name", first.name}, {"path", first.path}}),
      .fix = {enter_environment_of(first, "")}};
}

/// What the facts show where the doctor did not look at the program.
std::optional<Finding> shown_by_facts(const Snapshot& machine, const Cause& cause,
                                      const std::vector<Clue>& clues) {
  const auto libraries = libraries_of(cause, clues);
  if (auto finding = judge_by_environments(machine, libraries)) {
    return finding->id == cause.id ? finding : std::nullopt;
  }
  for (const std::string& library : libraries) {
    auto finding = judge_by_libraries(machine, library);
    if (finding && finding->id == cause.id) return finding;
  }
  return std::nullopt;
}

bool was_looked_for(const Diagnosis& diagnosis, const std::string& id) {
  return std::ranges::count(all_rules(), id, &Rule::id) > 0 &&
         std::ranges::count(diagnosis.skipped, id, &Skipped::id) == 0 &&
         std::ranges::count(diagnosis.findings, id, &Finding::id) == 0;
}

}  // namespace

void confirm(const Snapshot& machine, Explanation& explanation) {
  const Diagnosis diagnosis = diagnose(machine);
  std::vector<Cause> causes;
  std::ranges::stable_sort(explanation.causes, std::greater(), &Cause::weight);
  for (Cause& cause : explanation.causes) {
    const auto fits = [&](const Finding& one) {
      return accounts_for(one, cause, explanation.clues);
    };
    const Finding* root = first_where(diagnosis.findings, [&](const Finding& one) {
      return fits(one) || std::ranges::any_of(one.consequences, fits);
    });
    cause.finding = root != nullptr ? *root : shown_by_facts(machine, cause, explanation.clues);
    if (cause.finding) {
      cause.id = cause.finding->id;
      cause.standing = Standing::confirmed;
    } else if (cause.standing == Standing::possible && was_looked_for(diagnosis, cause.id)) {
      cause.standing = Standing::unseen;
      cause.weight *= share_left_when_unseen;
    }
    Cause* same = first_where(causes, [&](const Cause& other) { return other.id == cause.id; });
    if (same == nullptr) {
      causes.push_back(std::move(cause));
      continue;
    }
    if (cause.standing < same->standing) std::swap(*same, cause);
    for (const size_t clue : cause.clues) add_once(same->clues, clue);
  }
  for (const Finding& finding : diagnosis.findings) {
    const auto is_its = [&](const Cause& cause) { return cause.finding && cause.id == finding.id; };
    if (finding.severity == Severity::error && std::ranges::none_of(causes, is_its)) {
      add_once(explanation.other_errors, finding.id);
    }
  }
  explanation.causes = std::move(causes);
}

}  // namespace accelup::explain
