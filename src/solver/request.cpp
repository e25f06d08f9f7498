#include "solver/request.hpp"

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/ascend.hpp"
#include "catalog/cuda.hpp"

namespace accelup {
namespace {

constexpr size_t longest_spec = 200;
constexpr std::string_view relation_marks = "<>=!~";

/// Each package's own name, and then the others that people know it by.
constexpr std::array<std::string_view, 20> spellings{
    "cuda cuda-toolkit cudatoolkit toolkit nvcc nvidia-cuda-toolkit",
    "cudnn libcudnn nvidia-cudnn",
    "tensorrt trt nvidia-tensorrt",
    "nccl libnccl nvidia-nccl",
    "gcc g++ gxx",
    "torch pytorch",
    "torchvision",
    "torchaudio",
    "tensorflow tf tensorflow-gpu",
    "jax jaxlib",
    "onnxruntime onnxruntime-gpu onnx-runtime ort",
    "paddle paddlepaddle paddlepaddle-gpu",
    "openvino",
    "cann cann-toolkit ascend-toolkit ascend-cann-toolkit",
    "nnal cann-nnal atb",
    "mindx-sdk mindx mindxsdk mindsdk mxvision vision-sdk",
    "torch-npu pytorch-npu",
    "mindspore mindspore-ascend",
    "mindspore-gl",
    "vllm-ascend"};

std::optional<std::string> name_for(std::string_view typed) {
  const std::string dashed = replace_all(typed, "_", "-");
  for (const std::string_view names : spellings) {
    if (has(split(names, " "), dashed)) return std::string(before(names, " "));
  }
  return std::nullopt;
}

Message hint_for(std::string_view typed, std::string_view name) {
  if (!typed.empty() && is_digit(typed.front())) return msg("spec.stray_number");
  if (contains(name, ",")) return msg("spec.no_commas");
  if (name.starts_with("opencv") || name == "cv2") return msg("spec.opencv_is_built");
  std::vector<std::string> all;
  for (const std::string_view names : spellings) {
    for (const std::string_view other : split(names, " ")) all.emplace_back(other);
  }
  const auto nearest = nearest_name(name, all);
  return nearest ? msg("usage.did_you_mean", {{"name", name_for(*nearest).value_or(*nearest)}})
                 : msg("spec.known_names", {{"names", join(spec_names(), ", ")}});
}

struct Clause {
  std::string_view relation;
  std::optional<Version> bound;
};

Clause read_clause(std::string_view text) {
  const size_t end = std::min(text.find_first_not_of(relation_marks), text.size());
  return {text.substr(0, end), Version::parse(text.substr(end))};
}

bool is_sound(const Clause& clause, std::string_view name) {
  if (!clause.bound || !is_one_of(clause.relation, {"", "==", "!=", "<", "<=", ">", ">=", "~="})) {
    return false;
  }
  const std::string_view tail = clause.bound->tail();
  if (has_installer(name) && !tail.empty()) {
    return starts_with_any(trim(tail, ".-"), {"RC", "T", "alpha", "beta"}) &&
           is_digit(tail.back()) && std::ranges::all_of(tail, [](char c) {
             return is_alphanumeric(c) || c == '.' || c == '-';
           });
  }
  const size_t digits = std::min(tail.find_first_of("0123456789"), tail.size());
  return tail.empty() || (is_one_of(tail.substr(0, digits), {"a", "b", "rc", ".post", ".dev"}) &&
                          parse_number(tail.substr(digits)));
}

/// Whether the numbers that a bound has are the version's, or the version's are the bound's.
bool starts_alike(const Version& version, const Version& bound, size_t count) {
  for (size_t index = 0; index < std::min(count, version.size()); ++index) {
    if (version.at(index) != bound.at(index)) return false;
  }
  return true;
}

/// `nvcc --version` prints 12.4.131 for the release 12.4.1.
bool is_its_nvcc(const Version& release, const Version& typed) {
  constexpr uint32_t above_any_update = 10;
  if (typed.at(2) < above_any_update || !catalog::is_same_minor(release, typed)) return false;
  const auto& all = catalog::cuda_releases();
  const auto* listed = first_where(all, [&](auto& other) { return other.version == release; });
  if (listed == nullptr) return false;
  if (listed->nvcc) return *listed->nvcc == typed;
  return std::ranges::none_of(
      all, [&](auto& other) { return other.nvcc == typed || other.version == typed; });
}

bool meets(const Version& version, const Clause& clause, bool is_toolkit) {
  if (!clause.bound) return false;
  const Version& bound = *clause.bound;
  const bool is_within =
      starts_alike(version, bound, bound.size()) || (is_toolkit && is_its_nvcc(version, bound));
  if (clause.relation == "!=") return !is_within;
  if (clause.relation == "<") return version < bound && !is_within;
  if (clause.relation == "<=") return version < bound || is_within;
  if (clause.relation == ">") return version > bound && !is_within;
  if (clause.relation == ">=") return version > bound || is_within;
  if (clause.relation == "~=") {
    return version >= bound && starts_alike(version, bound, std::max<size_t>(bound.size() - 1, 1));
  }
  return is_within && (bound.tail().empty() || bound.tail() == version.tail());
}

/// In Huawei's order, where 8.0 is all of 8.0.RC1 to 8.0.0.
bool meets_release(const Version& version, const Clause& clause) {
  if (!clause.bound) return false;
  const Version& bound = *clause.bound;
  if (bound.size() < 3 && bound.tail().empty()) return meets(version, clause, false);
  const bool is_before = catalog::is_earlier_release(version, bound);
  const bool is_after = catalog::is_earlier_release(bound, version);
  if (clause.relation == "!=") return is_before || is_after;
  if (clause.relation == "~=") return !is_before && version.first(2) == bound.first(2);
  if (is_before) return clause.relation.starts_with('<');
  return is_after ? clause.relation.starts_with('>') : !is_one_of(clause.relation, {"<", ">"});
}

/// As Huawei's file names have it.
std::string with_capitals(std::string_view versions) {
  std::string text(versions);
  for (const char digit : std::string_view("0123456789")) {
    text = replace_all(text, std::string{digit} + "rc", std::string{digit} + ".rc");
  }
  return replace_all(replace_all(text, ".rc", ".RC"), ".t", ".T");
}

bool is_variant(std::string_view name, std::string_view variant) {
  if (has_installer(name)) {
    return name == "cann" && is_one_of(variant, {"310p", "310b", "910", "910b", "a3", "950"});
  }
  if (name == "mindspore") return is_one_of(variant, {"cpu", "ascend"});
  if (is_one_of(name, {"openvino", "torch-npu", "mindspore-gl", "vllm-ascend"})) return false;
  const size_t digits = std::min(variant.find_first_of("0123456789"), variant.size());
  const std::string_view kind = variant.substr(0, digits);
  const auto number = Version::parse(variant.substr(digits));
  if (digits < variant.size() && (!number || !number->tail().empty())) return false;
  if (is_one_of(kind, {"cu", "cuda"})) return number && !is_one_of(name, {"cuda", "gcc"});
  if (kind == "rocm" || variant == "xpu") return name.starts_with("torch");
  return variant == "cpu" && is_python_package(name);
}

/// Takes out what means nothing: `==12.4.*` and `12.4.x` are `12.4`.
std::string tidied(std::string_view versions) {
  std::vector<std::string> clauses;
  for (std::string_view clause : split_keeping_empty(versions, ",")) {
    const std::string_view relation = read_clause(clause).relation;
    if (is_one_of(relation, {"=", "=="})) clause.remove_prefix(relation.size());
    if (clause.starts_with('v')) clause.remove_prefix(1);
    while (clause.ends_with(".*") || clause.ends_with(".x")) clause.remove_suffix(2);
    clauses.emplace_back(clause);
  }
  return join(clauses, ",");
}

/// Splits `jax[cuda12]==0.6`, `cuda12.4` or `tensorflow-cpu` into a name and the rest.
Result<Spec> split_spec(std::string_view typed, const std::string& text) {
  const size_t from = text.starts_with("g++") ? 3 : 0;
  size_t end = std::min(text.find_first_of("@<>=!~+[", from), text.size());
  std::string_view name = std::string_view(text).substr(0, end);
  std::string variant;
  if (name.ends_with("-cpu")) {
    name.remove_suffix(4);
    variant = "cpu";
  }
  if (!name_for(name) && name.find_first_of("0123456789") != std::string_view::npos) {
    const size_t digits = name.find_first_of("0123456789");
    if (name.substr(0, digits).ends_with("-cu")) {
      variant = name.substr(digits - 2);
      name = name.substr(0, digits - 3);
    } else {
      end = digits;
      name = trim(name.substr(0, digits), "-_");
    }
  }
  const auto known = name_for(name);
  if (!known)
    return Error{msg("spec.unknown_name", {{"name", std::string(typed)}}), hint_for(typed, name)};
  std::string_view rest = std::string_view(text).substr(end);
  if (rest.starts_with('[') && contains(rest, "]")) {
    const std::string_view extra = before(rest.substr(1), "]");
    if (is_variant(*known, extra)) variant = extra;
    if (variant.empty() && !is_one_of(extra, {"and-cuda", "cuda", "cuda,cudnn"})) {
      return Spec{*known, std::string(rest)};
    }
    rest = after(rest, "]");
  }
  if (rest.starts_with('@') && rest.size() > 1) rest.remove_prefix(1);
  if (is_one_of(rest, {"latest", "gpu", "cuda", "*"})) rest = "";
  std::string versions = tidied(rest.starts_with('+') && rest.size() > 1 ? rest.substr(1) : rest);
  if (versions.empty()) versions = rest;
  if (has_installer(*known)) versions = with_capitals(versions);
  if (!variant.empty()) versions += (versions.empty() ? "" : "+") + variant;
  return Spec{*known, versions};
}

}  // namespace

std::string_view Spec::variant() const {
  return !versions.empty() && is_letter(versions.front()) ? versions : after(versions, "+");
}

std::string_view Spec::range() const {
  return !versions.empty() && is_letter(versions.front()) ? "" : before(versions, "+");
}

bool Spec::allows(const Version& version) const {
  return std::ranges::all_of(split(range(), ","), [&](std::string_view clause) {
    return has_installer(name) ? meets_release(version, read_clause(clause))
                               : meets(version, read_clause(clause), name == "cuda");
  });
}

std::optional<Version> Spec::lowest() const {
  std::optional<Version> lowest;
  for (const std::string_view text : split(range(), ",")) {
    auto [relation, bound] = read_clause(text);
    if (!bound || is_one_of(relation, {"<", "<=", "!="})) continue;
    if (relation == ">") {
      const size_t last = bound->size() - 1;
      bound = Version::parse((last > 0 ? bound->first(last).text() + "." : "") +
                             std::to_string(uint64_t{bound->at(last)} + 1));
    }
    lowest = std::max(lowest, bound);
  }
  return lowest;
}

Result<Spec> parse_spec(std::string_view text) {
  if (text.size() > longest_spec) {
    return Error{msg("spec.too_long", {{"limit", std::to_string(longest_spec)}}), msg("spec.form")};
  }
  auto spec = split_spec(text, replace_all(to_lower(trim(text)), " ", ""));
  if (!spec || spec->versions.empty()) return spec;
  const auto clauses = split_keeping_empty(spec->range(), ",");
  const bool is_variant_alone = spec->variant() == spec->versions;
  if (!is_variant_alone && (spec->range().empty() || spec->versions.ends_with('+') ||
                            !std::ranges::all_of(clauses, [&](auto clause) {
                              return is_sound(read_clause(clause), spec->name);
                            }))) {
    return Error{msg("spec.bad_version", {{"spec", std::string(text)}}), msg("spec.form")};
  }
  if (!spec->variant().empty() && !is_variant(spec->name, spec->variant())) {
    return Error{
        msg("spec.bad_variant", {{"name", spec->name}, {"variant", std::string(spec->variant())}}),
        msg("spec.form")};
  }
  return spec;
}

std::vector<std::string> spec_names() {
  std::vector<std::string> all;
  all.reserve(spellings.size());
  for (const std::string_view names : spellings) all.emplace_back(before(names, " "));
  return all;
}

bool is_python_package(std::string_view name) {
  return !is_one_of(name, {"cuda", "cudnn", "tensorrt", "nccl", "gcc"}) && !has_installer(name);
}

bool has_installer(std::string_view name) { return is_one_of(name, {"cann", "nnal", "mindx-sdk"}); }

}  // namespace accelup
