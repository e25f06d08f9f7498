#include "catalog/gpus.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/table.hpp"

namespace accelup::catalog {
namespace {

/// A name's runs of letters and of digits, each between spaces, less the words that tell nothing:
/// "NVIDIA GeForce RTX4060Ti" is " rtx 4060 ti ".
std::string name_key(std::string_view name) {
  std::string spaced;
  for (const char c : to_lower(name)) {
    if (!spaced.empty() && is_digit(c) != is_digit(spaced.back())) spaced += ' ';
    spaced += is_alphanumeric(c) ? c : ' ';
  }
  std::string key = " ";
  for (const std::string_view word : split(spaced, " ")) {
    if (!is_one_of(word, {"nvidia", "geforce", "tesla", "quadro", "gpu", "generation"})) {
      key.append(word).append(" ");
    }
  }
  return key;
}

struct NamedModel {
  std::string key;
  std::string_view name;
  Capability capability;
};

std::vector<NamedModel> named_models() {
  std::vector<NamedModel> models;
  for (const char* source : {"nvidia/gpu-pci-ids", "nvidia/gpu-names"}) {
    for (const Row& row : table(source).rows()) {
      const auto capability = parse_capability(row.text("capability"));
      if (!capability) continue;
      for (const std::string_view name : split(row.text("names"), "|")) {
        models.push_back({name_key(name), trim(name), *capability});
      }
    }
  }
  return models;
}

template <class Test>
std::vector<Capability> capabilities_where(const std::vector<NamedModel>& models, Test test) {
  std::vector<Capability> capabilities;
  for (const NamedModel& model : models) {
    if (test(model.key)) add_once(capabilities, model.capability);
  }
  std::ranges::sort(capabilities);
  return capabilities;
}

bool is_listed(std::string_view id, std::string_view prefixes) {
  return std::ranges::any_of(split(prefixes, " "),
                             [&](auto prefix) { return id.starts_with(prefix); });
}

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

}  // namespace

std::optional<Capability> parse_capability(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  std::string_view number = lower;
  for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
    if (number.starts_with(prefix)) number.remove_prefix(prefix.size());
  }
  const auto version = Version::parse(number);
  if (!version || !is_one_of(before(before(version->tail(), "+ptx"), "-"), {"", "a", "f"})) {
    return std::nullopt;
  }
  const uint64_t first = version->major_number();
  const bool is_dotted = version->size() == 2 && version->minor_number() < 10;
  const uint64_t capability = is_dotted ? first * 10 + version->minor_number() : first;
  if ((!is_dotted && version->size() != 1) || capability < 10 || capability > 400) {
    return std::nullopt;
  }
  return static_cast<Capability>(capability);
}

std::string arch_name(Capability capability) { return "sm_" + std::to_string(capability); }

std::string dotted(Capability capability) {
  return Version{capability / 10, capability % 10}.text();
}

std::optional<std::string> vendor_of_pci_device(std::string_view vendor_id,
                                                std::string_view class_id,
                                                std::string_view device_id) {
  const Row* row = table("vendors").find("pci_vendor", vendor_id);
  if (row == nullptr || is_listed(device_id, row->text("except"))) return std::nullopt;
  if (!is_listed(class_id, row->text("pci_classes")) && !is_listed(device_id, row->text("also"))) {
    return std::nullopt;
  }
  return std::string(row->text("vendor"));
}

bool runs_torch_xpu(std::string_view device_id) {
  return is_listed(device_id, table("vendors").find("vendor", "intel")->text("torch_xpu"));
}

GpuModel nvidia_model(std::string_view device_id) {
  const Row* row = table("nvidia/gpu-pci-ids").find("device_id", device_id);
  if (row == nullptr) return {};
  const std::string_view name = trim(before(row->text("names"), "|"));
  return {name.empty() ? std::nullopt : std::optional<std::string>(name),
          parse_capability(row->text("capability"))};
}

std::string vendor_of_name(std::string_view name) {
  const std::string key = name_key(name);
  for (const Row& row : table("vendors").rows()) {
    for (const std::string_view word : split(row.text("name_words"), " ")) {
      if (has(split(key, " "), word)) return std::string(row.text("vendor"));
    }
  }
  return "nvidia";
}

std::vector<Capability> capabilities_of_name(std::string_view name) {
  const auto models = named_models();
  const std::string whole = name_key(name);
  // Words come off the end, as in "RTX 4090 24GB", for as long as a model number stays.
  for (std::string key = whole; key.size() > 1 && has_digit(key) == has_digit(whole);
       key.resize(key.rfind(' ', key.size() - 2) + 1)) {
    auto found = capabilities_where(models, [&](auto& other) { return other == key; });
    if (found.empty()) {
      found = capabilities_where(models, [&](auto& other) { return contains(other, key); });
    }
    if (!found.empty()) return found;
  }
  return {};
}

std::string nearest_gpu_name(std::string_view name) {
  const std::string key = name_key(name.substr(0, 100));
  const auto models = named_models();
  return std::string(std::ranges::min_element(models, {}, [&](auto& model) {
                       return edit_distance(key, model.key);
                     })->name);
}

}  // namespace accelup::catalog
