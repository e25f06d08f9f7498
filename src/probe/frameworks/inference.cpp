// ONNX Runtime, CTranslate2, Paddle and TensorRT's Python binding.
#include <algorithm>

#include "base/path.hpp"
#include "catalog/cuda.hpp"
#include "machine/queries.hpp"
#include "probe/frameworks/frameworks.hpp"

namespace accelup {
namespace {

/// What a binary links is better evidence of its CUDA and cuDNN majors than any metadata.
void read_linked_releases(const ElfFile& elf, Framework& framework) {
  for (const std::string_view needed : elf.links().needed) {
    const LibraryName name = parse_library_name(needed);
    if (!name.version) continue;
    if (name.stem == "libcudnn") framework.cudnn = name.version->first(1);
    const auto major = catalog::cuda_major_of(name.stem, name.version->major_number());
    if (major && (!framework.cuda || framework.cuda->major_number() != *major)) {
      framework.cuda = Version{*major};
    }
  }
}

bool has_tensorrt(const PythonProcess& python) {
  const auto& cache = python.started().search().loader().cache();
  return !python.find_modules("tensorrt").empty() || std::ranges::any_of(cache, [](auto& entry) {
    return entry.name.starts_with("libnvinfer.so");
  });
}

}  // namespace

FrameworkReading probe_onnxruntime(const PythonProcess& python, const std::string& folder) {
  Framework runtime = python.describe(
      "onnxruntime", folder,
      {"onnxruntime-gpu", "onnxruntime-training", "onnxruntime-rocm", "onnxruntime-migraphx",
       "onnxruntime-openvino", "onnxruntime-cann", "onnxruntime"});
  const std::string capi = folder + "/capi";
  const std::string provider = capi + "/libonnxruntime_providers_cuda.so";
  // Where the CPU package was installed last, the provider is still there but nothing asks for it.
  const bool has_cuda =
      python.files().exists(provider)
          ? runtime.package != "onnxruntime" || python.package("onnxruntime-gpu") == nullptr
          : runtime.package == "onnxruntime-gpu";
  if (!runtime.version) return {};
  runtime.backend = has_cuda ? "cuda" : "cpu";
  if (runtime.package == "onnxruntime-rocm" || runtime.package == "onnxruntime-migraphx") {
    runtime.backend = "rocm";
  }
  Process process = python.started();
  const auto extension = python.extension_in(capi, "onnxruntime_pybind11_state");
  if (extension) process.open(*extension);
  if (!has_cuda) return {{runtime}, {framework_entry_point(python, process, runtime)}};

  runtime.cuda =
      assigned_version(python.files().text(capi + "/build_and_package_info.py"), "cuda_version");
  const ElfFile* binary = python.probe().binaries().elf(provider);
  if (binary != nullptr) read_linked_releases(*binary, runtime);
  process.open(capi + "/libonnxruntime_providers_shared.so",
               {.phase = Phase::gpu_use, .is_global = true, .is_optional = true});
  const auto caller = process.open(
      provider, {.phase = Phase::gpu_use, .is_optional = !python.files().exists(provider)});
  if (caller && binary != nullptr && !runtime.cudnn &&
      !after_in_binary(binary->constants(), "cudnnCreate").empty()) {
    // Recent providers no longer link cuDNN: they open it for the first operator that needs it.
    runtime.cudnn = Version{9};
    open_cuda_libraries(process, *caller, runtime, {"libcudnn"}, false);
  }
  python.complete_from_catalog(runtime);
  FrameworkReading reading{{runtime}, {framework_entry_point(python, process, runtime)}};

  const std::string optional_provider = capi + "/libonnxruntime_providers_tensorrt.so";
  if (python.files().exists(optional_provider) && has_tensorrt(python)) {
    const Mark before_it = mark_of(process);
    process.open(optional_provider, {.phase = Phase::gpu_use});
    reading.entry_points.push_back(finish_entry_point(
        process, before_it,
        {.name = "onnxruntime-tensorrt", .kind = EntryKind::extension, .path = optional_provider}));
  }
  return reading;
}

FrameworkReading probe_ctranslate2(const PythonProcess& python, const std::string& folder) {
  Framework translator = python.describe("ctranslate2", folder, {"ctranslate2"});
  // It imports PyTorch if that is there, and so gets the libraries that PyTorch loads.
  const bool imports_torch =
      !python.find_modules("torch").empty() &&
      contains(python.files().text(folder + "/specs/model_spec.py"), "import torch");
  Process process = imports_torch ? python.with_torch() : python.started();
  const Mark since = imports_torch ? mark_of(process) : Mark{};
  if (const auto extension = python.extension_in(folder, "_ext")) process.open(*extension);
  for (ObjectId id = since.objects; id < process.objects().size(); ++id) {
    const ElfFile* core = process.objects()[id].elf;
    if (core == nullptr ||
        !path::name(process.objects()[id].file.path).starts_with("libctranslate2")) {
      continue;
    }
    read_linked_releases(*core, translator);
    if (const auto major =
            Version::parse_leading(after_in_binary(core->constants(), "libcublas.so."))) {
      translator.cuda = major->first(1);
      open_cuda_libraries(process, id, translator, {"libcublas"}, false);
    }
    translator.backend = translator.cuda || translator.cudnn ? "cuda" : "cpu";
  }
  return {{translator}, {framework_entry_point(python, process, translator, since)}};
}

FrameworkReading probe_paddle(const PythonProcess& python, const std::string& folder) {
  Framework paddle = python.describe("paddle", folder, {"paddlepaddle-gpu", "paddlepaddle"});
  if (!paddle.version) return {};
  const std::string source = python.files().text(folder + "/version/__init__.py") +
                             python.files().text(folder + "/version.py");
  paddle.cuda = assigned_version(source, "cuda_version");
  paddle.backend = paddle.cuda || paddle.package == "paddlepaddle-gpu" ? "cuda" : "cpu";
  if (paddle.cuda) paddle.cudnn = assigned_version(source, "cudnn_version");
  // It sets its own search path for CUDA's libraries as it starts, which is not modelled.
  Process process = python.started();
  for (const char* core : {"/base/libpaddle.so", "/fluid/libpaddle.so"}) {
    process.open(folder + core, {.is_optional = true});
  }
  return {{paddle}, {framework_entry_point(python, process, paddle)}};
}

FrameworkReading probe_tensorrt(const PythonProcess& python, const std::string& folder) {
  Framework tensorrt =
      python.describe("tensorrt", folder,
                      {"tensorrt-cu13-bindings", "tensorrt-cu12-bindings", "tensorrt-cu11-bindings",
                       "tensorrt-bindings", "tensorrt", "nvidia-tensorrt"});
  if (!tensorrt.version) {
    tensorrt.version =
        assigned_version(python.files().text(folder + "/__init__.py"), "__version__");
  }
  if (!tensorrt.version) return {};
  tensorrt.backend = "cuda";
  tensorrt.cuda = Version::parse_leading(after(tensorrt.package.value_or(""), "-cu"));

  // The wheels load each library that they carry by its path, trying until all are in.
  Process process = python.started();
  const std::string site = path::parent(folder);
  for (const char* name :
       {"libnvinfer.so", "libnvinfer_plugin.so", "libnvonnxparser.so", "libnvparsers.so"}) {
    for (const std::string& place : {site + "/tensorrt_libs", folder}) {
      for (const std::string& file : python.files().matching(place, name)) process.open(file);
    }
  }
  auto binding = python.extension_in(site + "/tensorrt_bindings", "tensorrt");
  if (!binding) binding = python.extension_in(folder, "tensorrt");
  if (binding) process.open(*binding);
  process.open("libnvinfer.so." + tensorrt.version->first(1).text(), {.is_optional = true});
  return {{tensorrt}, {framework_entry_point(python, process, tensorrt)}};
}

}  // namespace accelup
