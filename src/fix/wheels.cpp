#include "fix/wheels.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "fix/rehearsal.hpp"
#include "machine/package_names.hpp"

namespace accelup::fix {
namespace {

using Line = std::vector<std::string>;

/// The steps, read against the environment.
struct Job {
  Sites sites;
  std::string target;  ///< The site that the new wheels go into.
  std::vector<Installed> staying;
  std::vector<Installed> leaving;
  Line install;  ///< The arguments, or none.
  OwnBuilds own_builds = OwnBuilds::stay;

  /// pip leaves the others alone too: the new wheel only comes before them.
  [[nodiscard]] bool manages(const Installed& one) const {
    return one.site == target || one.site == sites.user;
  }
};

Line arguments_of(const std::vector<FixStep>& steps, const std::string& verb) {
  Line arguments;
  for (const FixStep& step : steps) {
    auto word = std::ranges::find(step.words, verb);
    if (word == step.words.end()) continue;
    while (++word != step.words.end()) {
      if (*word == "--python") {
        ++word;
      } else {
        arguments.push_back(*word);
      }
    }
  }
  return arguments;
}

/// No index has such a build, so a wheel of the same name would not bring it back. conda's packages
/// carry the same mark from their own build.
bool is_built_from_a_checkout(const Installed& one) {
  const std::string origin = disk::files().text(one.about + "/direct_url.json");
  return (contains(origin, "\"dir_info\"") || contains(origin, "\"vcs_info\"")) &&
         trim(disk::files().text(one.about + "/INSTALLER")) != "conda";
}

std::optional<Error> check_removable(const Job& job, const Installed& one) {
  const Message::Arguments arguments{{"package", one.name}, {"path", one.site}};
  if (!job.manages(one)) return Error{msg("mend.package_elsewhere", arguments)};
  if (!disk::is_taken(one.about + "/RECORD")) return Error{msg("mend.no_record", arguments)};
  if (job.own_builds == OwnBuilds::stay && is_built_from_a_checkout(one))
    return Error{msg("mend.own_build", arguments)};
  return std::nullopt;
}

Result<Job> job_for(Site& site, const PythonEnvironment& python, const std::vector<FixStep>& steps,
                    OwnBuilds own_builds) {
  auto sites = sites_of(site, python);
  if (!sites) return sites.error();
  Job job{.sites = *sites,
          .target = sites->own,
          .install = arguments_of(steps, "install"),
          .own_builds = own_builds};
  const auto names_in = [](Line words) {
    std::ranges::transform(words, words.begin(), name_in_requirement);
    return words;
  };
  Line unwanted = names_in(arguments_of(steps, "uninstall"));
  const Line wanted = names_in(job.install);
  Line folders;
  for (const auto& folder : python.search_path) add_once(folders, disk::files().resolved(folder));
  for (const std::string& folder : folders) {
    for (Installed& one : installed_in(folder)) {
      const bool is_unwanted = has(unwanted, one.name);
      if ((is_unwanted || has(wanted, one.name)) && one.site == sites->user) job.target = one.site;
      (is_unwanted ? job.leaving : job.staying).push_back(std::move(one));
    }
    // As with pip, only the copy that `import` finds is meant.
    for (const Installed& one : job.leaving) std::erase(unwanted, one.name);
  }
  if (!may_change(site.host, job.target)) job.target = sites->user.value_or(job.target);
  if (!may_change(site.host, job.target)) {
    return Error{msg("mend.not_yours", {{"path", job.target}})};
  }
  // A build in the system's site needs no removing when the new one will come before it.
  if (!job.install.empty())
    std::erase_if(job.leaving, [&](auto& one) { return !job.manages(one); });
  for (const Installed& one : job.leaving) {
    if (auto error = check_removable(job, one)) return *error;
  }
  return job;
}

/// On Windows a new file may be an old one under other capitals, and must not go with it.
struct ByPath {
  bool operator()(const std::string& left, const std::string& right) const {
    return path::is_windows(left) ? to_lower(left) < to_lower(right) : left < right;
  }
};
using Files = std::map<std::string, std::optional<std::string>, ByPath>;

/// A file that a distribution which stays has recorded too, such as `nvidia/__init__.py`, stays.
void add_removals(const Job& job, Files& files) {
  for (const Installed& one : job.leaving) {
    for (const std::string& file : recorded_files(one)) {
      const std::string place = place_of(one.site, file);
      const bool is_folder = !disk::files().read_link(place) && disk::files().is_folder(place);
      if (!place.empty() && !is_folder) files[place] = std::nullopt;
    }
  }
  for (const Installed& one : job.staying) {
    if (files.empty() || !job.manages(one)) continue;
    for (const std::string& file : recorded_files(one)) files.erase(place_of(one.site, file));
  }
}

/// Python would take old bytecode for that of a new source with the same size and second.
void add_bytecode(Files& files) {
  std::set<std::string> folders;
  for (const auto& [place, source] : files) {
    if (place.ends_with(".py")) folders.insert(path::parent(place));
  }
  for (const std::string& folder : folders) {
    for (const std::string& cache : disk::files().matching(folder + "/__pycache__", "", ".pyc")) {
      const std::string stem(before(path::name(cache), "."));
      if (files.contains(path::join(folder, stem + ".py"))) files.try_emplace(cache);
    }
  }
}

}  // namespace

std::optional<Message> obstacle_to_pip(Site& site, const PythonEnvironment& python,
                                       const std::vector<FixStep>& steps, OwnBuilds own_builds) {
  const auto job = job_for(site, python, steps, own_builds);
  return job ? std::nullopt : std::optional(job.error().message);
}

Result<WheelChanges> prepare_wheels(Site& site, const PythonEnvironment& python,
                                    const std::vector<FixStep>& steps, OwnBuilds own_builds) {
  auto job = job_for(site, python, steps, own_builds);
  if (!job) return job.error();
  const auto arrivals =
      job->install.empty() ? std::vector<Installed>()
                           : rehearse_install(site, python, job->sites, job->staying, job->install);
  if (!arrivals) return arrivals.error();
  const auto is_superseded = [&](const Installed& one) {
    return job->manages(one) && std::ranges::count(*arrivals, one.name, &Installed::name) > 0;
  };
  for (const Installed& one : job->staying) {
    if (!is_superseded(one)) continue;
    if (auto error = check_removable(*job, one)) return *error;
    job->leaving.push_back(one);
  }
  std::erase_if(job->staying, is_superseded);

  Files files;
  add_removals(*job, files);
  for (const Installed& one : *arrivals) {
    for (const std::string& file : recorded_files(one)) {
      const std::string place = place_of(job->target, file);
      if (!place.empty()) files[place] = place_of(one.site, file);
    }
  }
  add_bytecode(files);
  WheelChanges changes{job->target};
  changes.replacements.reserve(files.size());
  for (auto& [place, source] : files) changes.replacements.push_back({place, std::move(source)});
  return changes;
}

}  // namespace accelup::fix
