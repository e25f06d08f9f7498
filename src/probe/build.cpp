#include "probe/build.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "probe/compilers.hpp"

namespace accelup {
namespace {

/// Entries read `NAME:TYPE=value`.
std::optional<std::string> cache_entry(std::string_view cache, const std::string& name) {
  const std::string_view value = trim(after(before(after(cache, "\n" + name + ":"), "\n"), "="));
  if (value.empty() || value.ends_with("NOTFOUND")) return std::nullopt;
  return std::string(value);
}

std::string read_cache(const FileSystem& files, const std::string& folder) {
  const std::string cache = files.text(path::join(folder, "CMakeCache.txt"));
  return "\n" + (cache.empty() ? files.text(path::join(folder, "build/CMakeCache.txt")) : cache);
}

}  // namespace

std::optional<std::string> configured_host_compiler(const Probe& probe, const Build& build) {
  const std::string cache = read_cache(probe.files(), build.folder);
  const auto chosen = cache_entry(cache, "CMAKE_CUDA_HOST_COMPILER");
  return chosen ? chosen : cache_entry(cache, "CUDA_HOST_COMPILER");
}

std::optional<Version> version_from_macros(std::string_view header,
                                           const std::vector<std::string>& macros) {
  std::vector<std::string> numbers;
  for (const std::string& macro : macros) {
    auto value = macro_of(header, macro);
    if (value && !parse_number(*value)) {
      value = macro_of(header, *value);  // One macro naming another.
    }
    if (!value || !parse_number(*value)) break;
    numbers.push_back(*value);
  }
  return numbers.size() >= 2 ? Version::parse(join(numbers, ".")) : std::nullopt;
}

std::optional<Version> opencv_header_version(const Probe& probe,
                                             const std::string& include_folder) {
  return version_from_macros(
      probe.files().text(include_folder + "/opencv2/core/version.hpp", 65536),
      {"CV_VERSION_MAJOR", "CV_VERSION_MINOR", "CV_VERSION_REVISION"});
}

std::optional<Build> probe_build(const Probe& probe, const std::string& folder) {
  const FileSystem& files = probe.files();
  Build build{.folder = folder};
  const std::string cache = read_cache(files, folder);

  for (const std::string& source : {cache_entry(cache, "CMAKE_HOME_DIRECTORY").value_or(folder),
                                    folder, path::parent(folder)}) {
    if (!build.opencv) {
      build.opencv = opencv_header_version(probe, path::join(source, "modules/core/include"));
    }
  }
  for (const char* name :
       {"CUDA_ARCH_BIN", "CUDA_ARCH_PTX", "CMAKE_CUDA_ARCHITECTURES", "TORCH_CUDA_ARCH_LIST"}) {
    if (auto list = cache_entry(cache, name)) build.architectures[name] = std::move(*list);
  }
  if (const auto wanted = cache_entry(cache, "WITH_CUDA")) {
    build.wants_cuda = is_one_of(to_lower(*wanted), {"on", "1", "true", "yes"});
  }
  if (const auto nvcc = cache_entry(cache, "CMAKE_CUDA_COMPILER")) {
    build.toolkit = toolkit_root_of(probe, *nvcc);
  } else if (const auto root = cache_entry(cache, "CUDA_TOOLKIT_ROOT_DIR")) {
    build.toolkit = files.resolved(*root);
  }
  if (!build.opencv && !build.toolkit && build.architectures.empty()) return std::nullopt;
  return build;
}

}  // namespace accelup
