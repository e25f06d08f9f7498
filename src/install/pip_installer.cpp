#include "install/pip_installer.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/frameworks.hpp"
#include "install/distributions.hpp"
#include "install/pip.hpp"
#include "machine/package_names.hpp"

namespace accelup {
namespace {

using Line = std::vector<std::string>;

/// The pins are those of the end. vLLM brings other releases, which vllm-ascend's step replaces.
std::string pins_for(const PipStep& step, const Line& pins) {
  const bool is_replaced =
      !step.requirements.empty() && name_in_requirement(step.requirements[0]) == "vllm";
  return is_replaced ? "" : join(pins, "\n") + "\n";
}

/// uv reads none of pip's settings, and a user who has set a mirror for pip means it to be used.
bool has_index_only_for_pip(const Host& host) {
  const std::string home = host.variable("HOME").value_or("");
  const auto has_any = [&](Words variables, const Line& files) {
    return std::ranges::any_of(
               variables,
               [&](auto name) { return host.variable(std::string(name)).has_value(); }) ||
           std::ranges::any_of(files, [&](auto& file) {
             return contains_any(host.files->text(file), {"index", "find-links"});
           });
  };
  Line of_pip{home + "/.config/pip/pip.conf", home + "/.pip/pip.conf", "/etc/pip.conf"};
  Line of_uv{home + "/.config/uv/uv.toml", "/etc/uv/uv.toml"};
  for (const char* name : {"APPDATA", "USERPROFILE", "PROGRAMDATA"}) {
    const auto folder = host.is_windows ? host.variable(name) : std::nullopt;
    if (!folder) continue;
    of_pip.push_back(host.absolute(*folder + "/pip/pip.ini"));
    of_uv.push_back(host.absolute(*folder + "/uv/uv.toml"));
  }
  return has_any({"PIP_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX", "PIP_CONFIG_FILE"}, of_pip) &&
         !has_any(
             {"UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_FIND_LINKS", "UV_CONFIG_FILE"},
             of_uv);
}

}  // namespace

std::string index_to_use(const Site& site, const std::string& index) {
  const std::string upstream = std::string(catalog::torch_indexes) + "/";
  const auto mirror = site.config.get("torch-index");
  if (!mirror || !index.starts_with(upstream)) return index;
  return std::string(trim(*mirror, "/")) + "/" + index.substr(upstream.size());
}

std::optional<Error> PipInstaller::install(const PipStep& step, const Line& pins, Line words) {
  if (site_.bundle) {
    append(words, {"--no-index", "--find-links", *site_.bundle + "/wheels"});
  } else if (step.index) {
    append(words, {"--index-url", index_to_use(site_, *step.index)});
  }
  const auto folder = site_.scratch();
  if (!folder) return folder.error();
  if (!pins.empty()) {
    if (auto error = disk::write_file(*folder + "/pins.txt", pins_for(step, pins))) return error;
    append(words, {"--constraint", *folder + "/pins.txt"});
  }
  for (const std::string& requirement : step.requirements) {
    const bool is_bundled = site_.bundle && is_of_a_file(step);
    words.push_back(is_bundled ? *site_.bundle + "/wheels/" + path::name(requirement)
                               : requirement);
  }
  site_.listener.tell(msg("python.installing", {{"names", join(step.requirements, " ")}}));
  // /tmp is often too small for PyTorch's wheels.
  return run("install", std::move(words), {{"TMPDIR", *folder}});
}

std::optional<Error> PipInstaller::uninstall(const std::string& package) {
  return run("uninstall", {package}, {});
}

std::optional<Error> PipInstaller::run(const std::string& verb, Line arguments,
                                       const Variables& variables) {
  const bool has_pip = packages_of(site_, interpreter_).contains("pip");
  const auto uv = site_.host.find_program("uv");
  const bool takes_uv = uv && (!has_pip || !has_index_only_for_pip(site_.host));
  Line words{interpreter_, "-m", "pip", verb};
  if (takes_uv) {
    words = {*uv, "pip", verb, "--python", interpreter_};
  } else if (!has_pip) {
    auto other = find_pip(site_);
    if (!other) return other.error();
    words = std::move(*other);
    append(words, {"--python", interpreter_, verb});
  }
  if (!takes_uv && verb == "uninstall") words.emplace_back("--yes");
  append(words, std::move(arguments));
  const auto finished = site_.run(std::move(words), variables, true);
  return finished ? std::nullopt : std::optional(finished.error());
}

std::optional<Error> download_wheels(Site& site, const Recipe& recipe,
                                     const std::optional<std::string>& python_version,
                                     const std::string& folder) {
  for (const PipStep& step : recipe.pip_steps) {
    auto words = find_pip(site);
    if (!words) return words.error();
    const auto temporary = site.scratch();
    if (!temporary) return temporary.error();
    if (auto error = disk::write_file(*temporary + "/pins.txt", pins_for(step, recipe.pip_pins)))
      return error;
    append(*words, {"download", "--only-binary=:all:", "--dest", folder, "--constraint",
                    *temporary + "/pins.txt"});
    // torch-npu asks for the CPU build of PyTorch, which an earlier step fetched.
    if (disk::is_taken(folder)) append(*words, {"--find-links", folder});
    append(*words, pip_platform_options(site, recipe.platform));
    if (python_version) append(*words, {"--python-version", *python_version});
    if (step.index) append(*words, {"--index-url", index_to_use(site, *step.index)});
    append(*words, step.requirements);
    site.listener.tell(msg("python.downloading", {{"names", join(step.requirements, " ")}}));
    if (const auto done = site.run(std::move(*words), {{"TMPDIR", *temporary}}, true); !done)
      return done.error();
  }
  return std::nullopt;
}

}  // namespace accelup
