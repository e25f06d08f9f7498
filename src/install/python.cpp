#include "install/python.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "host/registry.hpp"
#include "install/distributions.hpp"
#include "install/pip_installer.hpp"
#include "machine/package_names.hpp"
#include "probe/pythons.hpp"

namespace accelup {
namespace {

using Line = std::vector<std::string>;

std::optional<Error> make_virtual_environment(const Site& site, const std::string& base,
                                              const std::string& folder) {
  // Debian ships venv without the means to put pip in it.
  if (site.run({base, "-m", "venv", folder})) return std::nullopt;
  disk::remove(folder);
  const auto bare = site.run({base, "-m", "venv", "--without-pip", folder});
  return bare ? std::nullopt : std::optional(bare.error());
}

/// The distributions that the plan names, each with the build that it wants.
std::map<std::string, Product> planned_builds(const Recipe& recipe) {
  std::map<std::string, Product> builds;
  for (const PipStep& step : recipe.pip_steps) {
    for (const std::string& requirement : step.requirements) {
      const std::string name = name_in_requirement(requirement);
      const Product* product = first_where(recipe.products, [&](const Product& one) {
        return is_one_of(
            name, {one.name, one.name + "-gpu", one.name + "paddle", one.name + "paddle-gpu"});
      });
      if (product != nullptr) builds[name] = *product;
    }
  }
  return builds;
}

/// To pip, `2.6.0+cpu` satisfies `==2.6.0`, though not `===2.6.0`.
bool is_other_build(const Installed& installed, const Product& wanted) {
  const std::string_view local = after(installed.version, "+");
  return !local.empty() && local != wanted.variant;
}

void restore_additions(Site& site, const Distributions& old, const Line& old_pins,
                       const Record& record) {
  const Distributions present = packages_of(site, *record.python);
  PipStep again;
  Line left;
  for (const auto& [name, installed] : old) {
    const bool was_ours =
        std::ranges::any_of(old_pins, [&](auto& pin) { return name_in_requirement(pin) == name; });
    if (was_ours || present.contains(name)) continue;
    if (installed.is_from_index) {
      again.requirements.push_back(name + "==" + installed.version);
    } else {
      left.push_back(name);
    }
  }
  if (!again.requirements.empty() &&
      PipInstaller(site, *record.python).install(again, record.recipe.pip_pins)) {
    append(left, again.requirements);
  }
  if (!left.empty()) site.listener.tell(msg("python.left_behind", {{"names", join(left, " ")}}));
}

}  // namespace

Result<std::string> find_base_python(const Site& site, const std::optional<Version>& version) {
  const auto active = find_python(site.host, std::nullopt).value_or(std::nullopt);
  if (active && (!version || !active->version || active->version->agrees_with(version->first(2)))) {
    return active->interpreter;
  }
  if (!version) return Error{msg("python.none"), msg("python.none_hint")};
  const std::string wanted = version->first(2).text();
  if (const auto named = python_at(site, "python" + wanted)) return named->interpreter;
  // Windows' installers make no `python3.12`, and enter each Python in the registry.
  for (const std::string hive : {"HKCU", "HKLM"}) {
    const auto program = registry::read(
        hive + R"(\Software\Python\PythonCore\)" + wanted + "\\InstallPath", "ExecutablePath");
    if (const auto named = program ? python_at(site, program->text) : std::nullopt)
      return named->interpreter;
  }
  return Error{msg("python.no_such_version", {{"version", wanted}}), msg("python.none_hint")};
}

std::optional<Error> build_own_python(Site& site, const std::string& base, Record& record,
                                      const std::optional<Record>& before) {
  const std::string folder = path::parent(path::parent(*record.python));
  const bool had_own = before && before->owns_python;
  const Distributions old = had_own ? packages_of(site, *before->python) : Distributions();
  // A prefix has one place for it, so the old one waits beside until the new one works.
  const std::string aside = folder + ".old";
  const bool is_in_place = had_own && before->python == record.python;
  if (is_in_place && !disk::is_taken(aside) && disk::is_taken(folder)) {
    if (auto error = disk::move(folder, aside)) return error;
  }
  disk::remove(folder);

  // The base may be the environment that was just moved.
  const std::string real_base = path::is_inside(base, folder)
                                    ? disk::files().resolved(aside + base.substr(folder.size()))
                                    : base;
  auto error = make_virtual_environment(site, real_base, folder);
  Recipe& recipe = record.recipe;
  for (const PipStep& step : recipe.pip_steps) {
    if (!error) error = PipInstaller(site, *record.python).install(step, recipe.pip_pins);
  }
  if (error) {
    disk::remove(folder);
    if (is_in_place) static_cast<void>(disk::move(aside, folder));
    return error;
  }
  if (recipe.pip_pins.empty()) {
    for (const auto& [name, installed] : packages_of(site, *record.python)) {
      if (!is_one_of(name, {"pip", "setuptools"}))
        recipe.pip_pins.push_back(name + "==" + installed.version);
    }
  }
  // Or `pip install` inside the environment would reach the system's pip.
  if (!site.bundle && !packages_of(site, *record.python).contains("pip") &&
      PipInstaller(site, *record.python).install({{"pip"}}, {})) {
    site.listener.tell(msg("python.without_pip"));
  }
  if (had_own) restore_additions(site, old, before->recipe.pip_pins, record);
  disk::remove(aside);
  return std::nullopt;
}

std::optional<Error> install_into_python(Site& site, const Record& record) {
  PipInstaller installer(site, *record.python);
  const Distributions present = packages_of(site, *record.python);
  const auto builds = planned_builds(record.recipe);
  // Nothing is uninstalled until its replacement has arrived.
  for (PipStep step : record.recipe.pip_steps) {
    for (std::string& requirement : step.requirements) {
      const std::string name = name_in_requirement(requirement);
      if (builds.contains(name) && present.contains(name) &&
          is_other_build(present.at(name), builds.at(name)) &&
          !contains_any(requirement, {"+", "*", "==="})) {
        requirement = replace_all(requirement, "==", "===");
      }
    }
    if (auto error = installer.install(step, record.recipe.pip_pins)) return error;
    for (const std::string& requirement : step.requirements) {
      // A CPU package and its GPU twin write the same files, so removing one damages the other.
      const std::string name = name_in_requirement(requirement);
      const std::string twin =
          name.ends_with("-gpu") ? std::string(before(name, "-gpu")) : name + "-gpu";
      if (!present.contains(twin)) continue;
      if (auto error = installer.uninstall(twin)) return error;
      if (auto error = installer.install({{requirement}, step.index}, {},
                                         {"--force-reinstall", "--no-deps"}))
        return error;
    }
  }
  return std::nullopt;
}

std::vector<std::string> wheel_folders_of(const Site& site, const Record& record) {
  const auto python = record.python ? python_at(site, *record.python) : std::nullopt;
  return python ? wheel_library_folders(disk::files(), *python) : Line();
}

bool lacks_packages(const Site& site, const Record& record) {
  const Distributions present = packages_of(site, *record.python);
  return std::ranges::any_of(planned_builds(record.recipe), [&](const auto& build) {
    const auto found = present.find(build.first);
    return found == present.end() || is_other_build(found->second, build.second) ||
           !Version::parse(found->second.version)
                .value_or(Version{0})
                .agrees_with(build.second.version);
  });
}

}  // namespace accelup
