#include "machine/package_names.hpp"

#include "base/text.hpp"

namespace accelup {
namespace {

/// `cu126` is 12.6.
std::optional<Version> cuda_of_tag(std::string_view tag) {
  const auto number = tag.starts_with("cu") ? parse_number(tag.substr(2)) : std::nullopt;
  if (!number || *number > 999) return std::nullopt;
  return Version{static_cast<uint32_t>(*number / 10), static_cast<uint32_t>(*number % 10)};
}

}  // namespace

std::string normalized_name(std::string_view name) {
  std::vector<std::string> words;
  for (const std::string_view word : split(trim(name), "-_.")) words.push_back(to_lower(word));
  return join(words, "-");
}

std::string name_in_requirement(std::string_view requirement) {
  return normalized_name(requirement.substr(0, requirement.find_first_of(" [(<>=!~@;")));
}

bool bears_on_accelerators(std::string_view name) {
  return starts_with_any(
             name, {"torch",      "nvidia-",     "cuda-",       "jax",          "tensorflow",
                    "tf-nightly", "onnxruntime", "opencv",      "paddlepaddle", "tensorrt",
                    "cupy",       "triton",      "ctranslate2", "cutensor",     "mindspore",
                    "mindx",      "openvino",    "intel-npu",   "rocm",         "vllm-ascend"}) ||
         is_one_of(name, {"numpy", "pip", "numba", "vllm", "xformers", "flash-attn", "bitsandbytes",
                          "deepspeed", "msit"});
}

void read_local_tag(Framework& framework) {
  const std::string tag(framework.version ? framework.version->local() : "");
  framework.cuda = cuda_of_tag(tag);
  if (framework.cuda) framework.backend = "cuda";
  for (const char* backend : {"cpu", "rocm", "xpu"}) {
    if (tag.starts_with(backend)) framework.backend = backend;
  }
  if (tag.starts_with("rocm")) framework.rocm = Version::parse_leading(after(tag, "rocm"));
}

}  // namespace accelup
