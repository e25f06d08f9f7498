#include "install/distributions.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/package_names.hpp"
#include "probe/pythons.hpp"

namespace accelup {

std::vector<Installed> installed_in(const std::string& site) {
  std::vector<Installed> all;
  for (const char* ending : {".dist-info", ".egg-info"}) {
    for (const std::string& about : disk::files().matching(site, "", ending)) {
      const std::string stem(before(path::name(about), ending));
      // pip renames what it is removing to start with a tilde.
      if (stem.empty() || !is_alphanumeric(stem.front())) continue;
      all.push_back({normalized_name(before(stem, "-")), std::string(before(after(stem, "-"), "-")),
                     site, about,
                     about.ends_with(".dist-info") && !disk::is_taken(about + "/direct_url.json")});
    }
  }
  return all;
}

std::optional<PythonEnvironment> python_at(const Site& site, const std::string& interpreter) {
  Host host = site.host;
  // A file system of its own, since the environment may be newer than all that the Site's has seen.
  host.files = open_file_system(std::nullopt);
  host.variables.erase("PYTHONPATH");
  return find_python(std::move(host), interpreter).value_or(std::nullopt);
}

Distributions packages_of(const Site& site, const std::string& interpreter) {
  Distributions packages;
  for (const std::string& folder :
       python_at(site, interpreter).value_or(PythonEnvironment()).search_path) {
    for (const Installed& installed : installed_in(folder))
      packages.try_emplace(installed.name, installed);
  }
  return packages;
}

}  // namespace accelup
