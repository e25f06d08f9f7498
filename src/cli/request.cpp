#include "cli/request.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/components.hpp"
#include "cli/machine_source.hpp"
#include "probe/target.hpp"

namespace accelup::cli {
namespace {

constexpr size_t most_specs = 64;

}  // namespace

Result<Request> request_from(const Options& options, const Config& config,
                             const std::vector<std::string>& specs) {
  if (specs.size() > most_specs) {
    return Error{msg("spec.too_many", {{"limit", std::to_string(most_specs)}})};
  }
  Request request{.matches_python = options.matches_python,
                  .torch_index = config.get("torch-index")};
  for (const std::string& text : specs) {
    auto spec = parse_spec(text);
    if (!spec) return spec.error();
    add_once(request.specs, std::move(*spec));
  }
  auto components = catalog::component_names(options.components);
  if (!components) return components.error();
  request.components = std::move(*components);
  if ((request.matches_python || !request.components.empty()) &&
      std::ranges::none_of(request.specs, [](const Spec& spec) { return spec.name == "cuda"; })) {
    request.specs.insert(request.specs.begin(), {"cuda", ""});
  }
  if (options.given.python_version) request.python = Version::parse(*options.given.python_version);
  return request;
}

Result<Snapshot> obtain_target(const Options& options) {
  const Overrides& given = options.given;
  // Only from Linux is it another system, with another Python.
  const bool is_windows = to_lower(given.os.value_or("")) == "windows" && !runs_on_windows();
  const bool is_described = !given.gpus.empty() || given.driver || is_windows;
  // A companion of PyTorch goes with the one that is installed.
  const bool wants_frameworks =
      options.matches_python ||
      contains_any(to_lower(join(options.words, " ")), {"torchvision", "torchaudio"});
  auto machine = obtain_machine(options, [&](Host host) {
    // Only a full look finds an installed CANN, and the driver of Intel's NPU.
    if (wants_frameworks || !is_described || (!is_windows && describes_an_npu(given))) {
      return collect_snapshot(std::move(host), options.focus);
    }
    return collect_target(std::move(host), {.devices = given.gpus.empty() || !given.driver,
                                            .software = !is_windows,
                                            .python = options.focus.python});
  });
  if (!machine) return machine;
  if (is_windows || given.distro) forget_toolchain(*machine, given);
  if (given.os || given.distro) {
    machine->system.container = Fact<std::string>::absent();
    machine->system.is_image = false;
  }
  return machine;
}

}  // namespace accelup::cli
