#include "rules/dll_advice.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/frameworks.hpp"
#include "machine/dll_names.hpp"
#include "machine/windows_variables.hpp"
#include "rules/windows_fixes.hpp"

namespace accelup {
namespace {

/// Python itself loads a module's imports. The frameworks listed look along `PATH` first.
bool is_loaded_by_python(const EntryPoint& entry, const Library& missing) {
  if (entry.kind == EntryKind::program && !to_lower(entry.path).ends_with(".pyd")) return false;
  return missing.phase == Phase::start && !is_one_of(entry.name, {"torch", "tensorrt"});
}

}  // namespace

bool is_redistributable(const std::string& file) {
  return is_msvc_runtime(file) && !contains_any(to_lower(path::name(file)), {"140d", "d.dll"});
}

bool is_cudnn_dll(const std::string& file) {
  return is_dll_name(file) && parse_library_name(file).stem.starts_with("libcudnn");
}

bool is_lone_cudnn_front(const LibraryFile& file) {
  return contains(file.path, "/ctranslate2/cudnn64_");
}

bool has_own_rule(const Library& missing) {
  return is_redistributable(missing.name) ||
         (missing.hidden.empty() &&
          starts_with_any(to_lower(missing.name), {"zlibwapi.dll", "libomp140."}));
}

bool has_own_rule(const MissingSymbol& missing) {
  return missing.provider && (is_redistributable(*missing.provider) ||
                              (is_cudnn_dll(*missing.provider) && is_cudnn_dll(missing.needed_by)));
}

namespace fix {

Steps reach_dlls(const Snapshot& machine, const EntryPoint& entry, const Library& missing,
                 const std::vector<std::string>& folders) {
  Steps steps;
  std::vector<std::string> for_path;
  for (const std::string& folder : folders) {
    if (!is_loaded_by_python(entry, missing) && !is_on_path(machine, folder)) {
      for_path.push_back(path::native(folder));
      continue;
    }
    steps.push_back(manual(msg("dlls.add_dll_directory", {{"folder", path::native(folder)}})));
  }
  if (!for_path.empty()) {
    steps.push_back(prepend_to(msg("library-not-on-search-path.add"), "PATH", join(for_path, ";")));
  }
  return steps;
}

FixStep supply_dll(const EntryPoint& entry, const Library& missing) {
  const Message::Arguments arguments{{"name", missing.name}};
  return manual(is_loaded_by_python(entry, missing) ? msg("dlls.install_for_python", arguments)
                                                    : msg("dlls.install", arguments));
}

Arguments index_of(const Framework& torch) {
  // PyPI's build for Windows calls itself `+cpu` too.
  const std::string variant(torch.version ? torch.version->local() : "");
  if (!starts_with_any(variant, {"cu", "xpu"})) return {};
  return {"--index-url", std::string(catalog::torch_indexes) + "/" + variant};
}

Steps reinstall_framework(const Snapshot& machine, const std::string& name) {
  const Framework* framework = find_framework(machine, name);
  const Package* package =
      framework != nullptr ? find_package(machine, framework->package.value_or("")) : nullptr;
  if (package == nullptr || package->installer == "conda") return {};
  Arguments arguments{"--force-reinstall", "--no-deps",
                      package->name + "==" + package->version.text()};
  if (name == "torch") append(arguments, index_of(*framework));
  return {pip_install(machine, msg("dlls.reinstall", {{"package", package->name}}), arguments)};
}

}  // namespace fix
}  // namespace accelup
