#include "base/lists.hpp"
#include "base/path.hpp"
#include "probe/frameworks/frameworks.hpp"

namespace accelup {
namespace {

/// A wheel keeps the module in `cv2/`. A source build keeps it in `cv2/python-3.x/`, or bare.
std::optional<std::string> find_binary(const PythonProcess& python,
                                       const std::string& module_path) {
  if (module_path.ends_with(".so")) return module_path;
  auto folders = python.files().matching(module_path, "python-");
  folders.insert(folders.begin(), module_path);
  for (const std::string& folder : folders) {
    if (auto binary = python.extension_in(folder, "cv2")) return binary;
  }
  return std::nullopt;
}

/// Reads the text that `cv2.getBuildInformation()` returns, if this file holds it.
void read_build_information(const ElfFile& elf, Framework& opencv) {
  const std::string_view information =
      before(after_in_binary(elf.constants(), "General configuration for OpenCV "), {"\0", 1});
  if (information.empty()) return;
  if (!opencv.version) opencv.version = Version::parse_leading(information);
  const std::string cuda = value_of(information, "NVIDIA CUDA", ':').value_or("");
  opencv.backend = cuda.starts_with("YES") ? "cuda" : "cpu";
  opencv.cuda = Version::parse_leading(after(cuda, "ver "));
  opencv.cudnn =
      Version::parse_leading(after(value_of(information, "cuDNN", ':').value_or(""), "ver "));
}

}  // namespace

FrameworkReading probe_opencv(const PythonProcess& python, const std::string& module_path) {
  Framework opencv =
      python.describe("opencv", module_path,
                      {"opencv-contrib-python", "opencv-contrib-python-headless", "opencv-python",
                       "opencv-python-headless", "opencv-python-rolling", "opencv"});
  Process process = python.started();
  const ObjectId first = process.objects().size();
  const auto binary = find_binary(python, module_path);
  if (binary) process.open(*binary);
  for (ObjectId id = first; id < process.objects().size() && !opencv.backend; ++id) {
    const LoadedObject& object = process.objects()[id];
    if (id == first || path::name(object.file.path).starts_with("libopencv_")) {
      read_build_information(*object.elf, opencv);
    }
  }
  // The wheels on the package index say so of themselves, and none of them has CUDA.
  const bool is_published =
      contains(python.files().text(module_path + "/version.py"), "ci_build = True") ||
      (!binary && opencv.version && opencv.version->size() == 4);
  if (!opencv.backend && is_published) opencv.backend = "cpu";
  return {{opencv}, {framework_entry_point(python, process, opencv)}};
}

}  // namespace accelup
