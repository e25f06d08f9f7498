// NVIDIA's own wheels, through the user's pip, so that their index and proxy settings apply.
#include <map>
#include <mutex>

#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/archives.hpp"
#include "install/pip.hpp"
#include "install/supplier.hpp"
#include "store/home.hpp"
#include "store/records.hpp"

namespace accelup {
namespace {

using Line = std::vector<std::string>;
using Pins = std::map<std::string, std::string>;

/// It has no files, and pins the wheels of one release.
constexpr const char* toolkit_wheel = "cuda-toolkit";

std::string wheel_name(const Need& need, const Part& part) {
  const uint32_t major = cuda_major_of(need.choice);
  const std::string suffix = "-cu" + std::to_string(major);
  if (part.component == nullptr) return "nvidia-" + need.choice.name + suffix;
  return part.component->wheel + (major < 13 ? suffix : "");
}

/// Most are pinned exactly. Of a range, the lowest is the release's own.
Pins pins_in(std::string_view metadata) {
  Pins pins;
  for (const std::string_view line : lines_of(metadata)) {
    const std::string_view requirement = trim(before(after(line, "Requires-Dist:"), ";"));
    const size_t name_end = std::min(requirement.find_first_of(" (<>=~!"), requirement.size());
    const std::string_view range = requirement.substr(name_end);
    const auto version =
        Version::parse_leading(trim(after(range, contains(range, "==") ? "==" : ">=")));
    if (version) pins[std::string(requirement.substr(0, name_end))] = version->text();
  }
  return pins;
}

class PypiSupplier final : public Supplier {
 public:
  explicit PypiSupplier(Site& site) : site_(site) {}

  Result<Offer> offer(const Need& need) override {
    if (need.choice.name == "cuda") return offer_toolkit(need);
    const std::string name = wheel_name(need, {});
    const auto version = newest_like(name, need.choice.version, need.platform);
    if (!version) return version.error();
    if (!*version) return lacking(name, need.choice.version.text());
    return Offer{.version = Version::parse_leading((*version)->text()),
                 .artifacts = {{need.choice.name, name, (*version)->text(), Source::pypi}}};
  }

  Result<Line> locate(const std::vector<Artifact*>& artifacts,
                      const std::string& platform) override {
    if (const auto pip = pip_line({}, platform); !pip) return pip.error();
    const auto temporary = site_.scratch();
    if (!temporary) return temporary.error();
    Line locations(artifacts.size());
    std::mutex mutex;
    std::optional<Error> failure;
    // pip saves nothing until it has all that it was asked for, so each wheel gets a call.
    const auto download = [&](size_t index) {
      Artifact& artifact = *artifacts[index];
      {
        const std::scoped_lock lock(mutex);
        if (failure) return;
        site_.listener.tell(
            msg("source.through_pip", {{"name", artifact.name}, {"version", artifact.version}}));
      }
      auto file = fetch(
          artifact.name + "==" + artifact.version, platform,
          partial_folder(site_.home) + "/" + join({artifact.name, artifact.version, platform}, "-"),
          *temporary, true);
      const std::scoped_lock lock(mutex);
      if (!file) {
        failure = file.error();
        return;
      }
      artifact.file = path::name(*file);
      locations[index] = std::move(*file);
    };
    if (site_.listener.is_watching) {
      for (size_t index = 0; index < artifacts.size(); ++index) download(index);
    } else {
      for_each_index(artifacts.size(), download);
    }
    if (failure) return *failure;
    return locations;
  }

 private:
  static Offer lacking(const std::string& name, const std::string& version) {
    return {.lack = msg("source.no_wheel", {{"name", name}, {"version", version}})};
  }

  Result<Line> pip_line(Line words, const std::string& platform) {
    if (pip_.empty()) {
      auto found = find_pip(site_);
      if (!found) return found.error();
      pip_ = std::move(*found);
    }
    words.insert(words.begin(), pip_.begin(), pip_.end());
    words.emplace_back("--only-binary=:all:");
    append(words, pip_platform_options(site_, platform));
    return words;
  }

  Result<std::string> fetch(const std::string& requirement, const std::string& platform,
                            const std::string& folder, const std::string& temporary, bool is_long) {
    const auto words = pip_line({"download", "--no-deps", "--dest", folder, requirement}, platform);
    if (!words) return words.error();
    // A copy that a killed run left half-written would be taken for the wheel.
    const std::string mark = folder + "/finished";
    if (!disk::is_taken(mark) || disk::files().matching(folder, "", ".whl").empty()) {
      disk::remove(folder);
      const auto finished = site_.run(*words, {{"TMPDIR", temporary}}, is_long);
      if (!finished) return finished.error();
      if (auto error = disk::write_file(mark, "")) return *error;
    }
    const auto wheels = disk::files().matching(folder, "", ".whl");
    if (wheels.size() == 1 && is_plain_name(path::name(wheels.front()))) return wheels.front();
    return tool_failure(*words, {});
  }

  Result<std::optional<Version>> newest_like(const std::string& name, const Version& wanted,
                                             const std::string& platform) {
    if (listings_.empty()) site_.listener.tell(msg("source.asking", {{"tool", "pip"}}));
    if (!listings_.contains(name)) {
      const auto words = pip_line({"index", "versions", name}, platform);
      const auto finished = words ? site_.attempt(*words) : words.error();
      if (!finished) return finished.error();
      // pip ends the same way when it cannot reach the index, but then it has retried.
      const bool is_absent = contains(finished->errors, "No matching distribution") &&
                             !contains_any(finished->errors, {"Retrying", "Could not fetch"});
      if (!finished->is_success && !is_absent) return tool_failure(*words, *finished);
      listings_[name] = before(after(finished->output, "Available versions:"), "\n");
    }
    // They are listed newest first.
    for (const std::string_view text : split(listings_[name], ", \r")) {
      auto version = Version::parse(text);
      if (version && is_plain_name(text) && version->first(3).agrees_with(wanted)) return version;
    }
    return std::optional<Version>();
  }

  Result<Pins> pins_of_release(const Need& need) {
    const auto listed = newest_like(toolkit_wheel, need.choice.version, need.platform);
    if (!listed) return listed.error();
    if (!*listed) return pins_from_catalog(need);
    const auto folder = site_.scratch();
    if (!folder) return folder.error();
    const auto wheel = fetch(std::string(toolkit_wheel) + "==" + (*listed)->text(), need.platform,
                             *folder + "/wheel", *folder, false);
    if (!wheel) return wheel.error();
    const std::string files = *folder + "/files";
    if (auto error = disk::make_folder(files)) return *error;
    const auto failure = transfer::fetch_all(
        {{.label = toolkit_wheel, .location = *wheel, .unpack_into = files}}, site_.settings,
        {.on_fetched = [](size_t, const auto&) { return std::optional<Error>(); }});
    if (failure) return failure->error;
    const auto about = disk::files().matching(files, "", ".dist-info");
    return pins_in(about.empty() ? "" : disk::files().text(about.front() + "/METADATA"));
  }

  /// A private index may hold the wheels and not the one that pins them. They have the versions of
  /// NVIDIA's archives.
  Result<Pins> pins_from_catalog(const Need& need) {
    const auto archives = catalog::archives_of("cuda", need.choice.version, need.platform);
    Pins pins;
    for (const Part& part : need.parts) {
      const auto* archive =
          first_where(archives, [&](auto& one) { return one.component == part.component->name; });
      if (archive == nullptr) continue;
      const std::string name = wheel_name(need, part);
      const auto version = newest_like(name, archive->version, need.platform);
      if (!version) return version.error();
      if (!*version && part.is_required) break;
      if (*version) pins[name] = (*version)->text();
    }
    return pins;
  }

  Result<Offer> offer_toolkit(const Need& need) {
    const auto pins = pins_of_release(need);
    if (!pins) return pins.error();
    Offer offer;
    Line absent;
    for (const Part& part : need.parts) {
      const std::string name = wheel_name(need, part);
      const auto pin = pins->find(name);
      // That release's wheels lack `link.stub`, and have `cicc` where nvcc does not look.
      if (pin != pins->end() && name == "nvidia-cuda-nvcc" && pin->second == "13.0.48") {
        return Offer{.lack = msg("source.broken_nvcc", {{"cuda", need.choice.version.text()}})};
      }
      if (pin != pins->end()) {
        offer.artifacts.push_back(
            {"cuda", name, pin->second, Source::pypi, "", part.component->name});
      } else if (part.is_required || pins->empty()) {
        return Offer{.lack = msg("source.no_toolkit_wheel",
                                 {{"name", name}, {"cuda", need.choice.version.text()}})};
      } else {
        absent.push_back(part.component->name);
      }
    }
    if (!absent.empty())
      offer.notes.push_back(msg("source.left_out", {{"names", join(absent, ", ")}}));
    return offer;
  }

  Site& site_;
  Line pip_;
  std::map<std::string, std::string> listings_;
};

}  // namespace

std::unique_ptr<Supplier> pypi_supplier(Site& site) { return std::make_unique<PypiSupplier>(site); }

}  // namespace accelup
