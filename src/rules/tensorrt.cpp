// TensorRT engines, which run only on the version and the kind of GPU that built them.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"

namespace accelup {
namespace {

struct Part {
  std::optional<Version> version;
  std::string path;

  [[nodiscard]] Message evidence() const {
    return msg("tensorrt-engine-version-mismatch.part",
               {{"path", path}, {"version", text_of(version)}});
  }
};

bool differ(const Part& left, const Part& right) {
  return left.version && right.version &&
         !left.version->first(std::min<size_t>(3, left.version->size()))
              .agrees_with(*right.version);
}

/// The library that would load an engine: an entry point's, or else the only one installed.
std::optional<Part> runtime_of(const Snapshot& machine) {
  for (const EntryPoint& entry : machine.entry_points) {
    if (const Library* library = library_of_product(entry, "tensorrt")) {
      return Part{library->found.value().file.version, library->found.value().file.path};
    }
  }
  if (const Framework* binding = find_framework(machine, "tensorrt")) {
    return Part{binding->version, binding->path};
  }
  const auto is_tensorrt = [](const Component& component) { return component.name == "tensorrt"; };
  if (std::ranges::count_if(machine.components, is_tensorrt) != 1) return std::nullopt;
  const Component* only = first_where(machine.components, is_tensorrt);
  return Part{only->version, only->path};
}

void tensorrt_engine_version_mismatch(const Snapshot& machine, Verdict& verdict) {
  const auto runtime = runtime_of(machine);
  const auto& engine = machine.nvidia.engine;
  if (engine && (!engine->version || !runtime)) {
    verdict.skip(msg("unknown.version_not_stated",
                     {{"path", engine->version ? "libnvinfer.so" : engine->path}}));
  }
  if (!runtime) return;
  const auto compare = [&](const Part& part, Severity severity, Message (*word)(Message::Arguments),
                           FixStep step) {
    if (!differ(part, *runtime)) return;
    verdict
        .report(severity,
                word({{"version", text_of(part.version)}, {"runtime", text_of(runtime->version)}}))
        .shown_by({part.evidence(), runtime->evidence()})
        .fixed_by(std::move(step));
  };
  const FixStep rebuild = fix::manual(
      msg("tensorrt-engine-version-mismatch.rebuild", {{"runtime", text_of(runtime->version)}}));
  if (engine) {
    // An engine may have been built for the later versions of its major too, and does not show it.
    const Part part{engine->version, engine->path};
    const bool may_load = part.version && runtime->version && part.version < runtime->version &&
                          part.version->major_number() == runtime->version->major_number();
    compare(
        part, may_load ? Severity::warning : Severity::error,
        [](auto arguments) {
          return msg("tensorrt-engine-version-mismatch.engine", std::move(arguments));
        },
        rebuild);
  }
  if (const Framework* binding = find_framework(machine, "tensorrt")) {
    const EntryPoint* entry = find_entry_point(machine, "tensorrt");
    const Library* library = entry != nullptr ? library_of_product(*entry, "tensorrt") : nullptr;
    compare(
        {binding->version, binding->path}, Severity::warning,
        [](auto arguments) {
          return msg("tensorrt-engine-version-mismatch.binding", std::move(arguments));
        },
        library != nullptr && !library->hidden.empty()
            ? fix::stop_loading(machine, *library).back()
            : fix::pip_install(
                  machine, msg("tensorrt-engine-version-mismatch.install"),
                  {"tensorrt==" + runtime->version.value_or(Version()).first(3).text() + ".*"}));
  }
  if (const Component* tool = first_where(
          machine.components, [](auto& component) { return component.name == "trtexec"; })) {
    compare(
        {tool->version, tool->path}, Severity::warning,
        [](auto arguments) {
          return msg("tensorrt-engine-version-mismatch.trtexec", std::move(arguments));
        },
        rebuild);
  }
}

void tensorrt_engine_gpu_mismatch(const Snapshot& machine, Verdict& verdict) {
  const bool has_tensorrt =
      machine.nvidia.engine || find_framework(machine, "tensorrt") != nullptr ||
      std::ranges::any_of(machine.components,
                          [](auto& component) { return component.name == "tensorrt"; });
  if (!has_tensorrt || !verdict.can_judge(machine.devices)) return;
  std::vector<std::string> architectures;
  for (const Device* gpu : cuda_devices(machine)) {
    if (gpu->arch) add_once(architectures, *gpu->arch);
  }
  if (architectures.size() < 2) {
    if (machine.nvidia.engine) verdict.skip(msg("unknown.engine_gpu"));
    return;
  }
  Finding& finding = verdict.warning(
      msg("tensorrt-engine-gpu-mismatch.message", {{"architectures", join(architectures, ", ")}}));
  for (const Device* gpu : cuda_devices(machine)) {
    finding.shown_by(msg("evidence.has_gpu", {{"gpu", describe(*gpu)}}));
  }
  finding.fixed_by(fix::manual(msg("tensorrt-engine-gpu-mismatch.one_each")));
}

}  // namespace

Rules tensorrt_rules() {
  return {
      {"tensorrt-engine-version-mismatch", tensorrt_engine_version_mismatch},
      {"tensorrt-engine-gpu-mismatch", tensorrt_engine_gpu_mismatch},
  };
}

}  // namespace accelup
