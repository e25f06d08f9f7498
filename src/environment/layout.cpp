#include "environment/layout.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/path.hpp"
#include "base/text.hpp"
#include "environment/windows_layout.hpp"

namespace accelup {
namespace {

using Mapped = std::optional<std::string>;

constexpr std::string_view toolchain_folder = "toolchain/";
constexpr std::string_view mac_litter = "__MACOSX/";

bool has_entry(const Tree& tree, std::string_view part) {
  return std::ranges::any_of(tree.entries, [&](auto& entry) { return contains(entry.path, part); });
}

/// The one folder that an archive keeps everything in, unless it is a part of a toolkit itself.
/// A licence beside it does not count.
std::string wrapping_folder(const Tree& tree) {
  std::set<std::string_view> tops;
  for (const TreeEntry& entry : tree.entries) {
    if (contains(entry.path, "/") && !entry.path.starts_with(mac_litter))
      tops.insert(before(entry.path, "/"));
  }
  if (tops.size() != 1 ||
      is_one_of(*tops.begin(), {"bin", "include", "lib", "lib64", "nvvm", "targets"}))
    return {};
  return std::string(*tops.begin()) + "/";
}

/// Folds the ways of spelling `lib` and `include` into one.
std::string flattened(std::string_view path) {
  if (path.starts_with("targets/")) path = after(after(path, "/"), "/");
  const std::string_view top = before(path, "/");
  std::string_view rest = after(path, "/");
  if (!is_one_of(top, {"lib", "lib64", "include"})) return std::string(path);
  if (before(rest, "/").ends_with("-linux-gnu")) rest = after(rest, "/");
  return path::join(top == "include" ? "include" : "lib", rest);
}

/// Takes one archive's paths to the environment's.
class Mapping {
 public:
  Mapping(const Artifact& artifact, const Tree& tree)
      : notices_("share/doc/" + artifact.name + "/"),
        is_wheel_(has_entry(tree, ".dist-info/WHEEL")),
        is_conda_(has_entry(tree, "info/index.json")),
        is_toolchain_(artifact.product == "gcc"),
        wrapper_(is_wheel_ || is_conda_ ? "" : wrapping_folder(tree)) {}

  [[nodiscard]] bool holds(std::string_view path) const {
    return (std::string(path) + "/").starts_with(wrapper_);
  }

  /// Nothing for what a toolkit has no use for.
  [[nodiscard]] Mapped of(std::string_view path, bool is_file) const {
    if (is_wheel_) return of_wheel(path);
    if (is_conda_ && path.starts_with("info/")) {
      return path.starts_with("info/licenses/") ? Mapped(notices_ + path::name(path)) : Mapped();
    }
    if (is_toolchain_) return std::string(toolchain_folder) + std::string(path);
    // Conda rewrites these for its own prefix.
    if (is_conda_ && (path.starts_with("etc/") || contains(path, "/pkgconfig/"))) return {};
    if (path.starts_with(mac_litter)) return {};
    if (holds(path)) path.remove_prefix(std::min(path.size(), wrapper_.size()));
    if (!is_file || contains(path, "/")) return flattened(path);
    return of_loose_file(path);
  }

 private:
  [[nodiscard]] std::string of_loose_file(std::string_view name) const {
    if (name.starts_with("lib") && contains(name, ".so")) return "lib/" + std::string(name);
    return (name.ends_with(".h") ? "include/" : notices_) + std::string(name);
  }

  [[nodiscard]] Mapped of_wheel(std::string_view path) const {
    const std::string name = path::name(path);
    if (before(path, "/").ends_with(".dist-info")) {
      return to_lower(name).starts_with("licen") ? Mapped(notices_ + name) : Mapped();
    }
    if (name == "__init__.py" || contains_any(path, {"/.", "__pycache__"})) return std::nullopt;
    path = after(path.starts_with("nvidia/") ? after(path, "/") : path, "/");
    if (path.empty()) return std::nullopt;
    return contains(path, "/") ? flattened(path) : of_loose_file(path);
  }

  std::string notices_;
  bool is_wheel_;
  bool is_conda_;
  bool is_toolchain_;
  std::string wrapper_;
};

/// The path in its archive that a link names. Nothing if that is outside.
Mapped destination_of(const TreeEntry& link) {
  auto names = split(link.path, "/");
  names.pop_back();
  for (const std::string_view name : split(link.target, "/")) {
    if (name == ".." && names.empty()) return std::nullopt;
    if (name == "..") {
      names.pop_back();
    } else if (name != ".") {
      names.push_back(name);
    }
  }
  return join({names.begin(), names.end()}, "/");
}

std::string link_between(std::string_view from, std::string_view to) {
  auto above = split(from, "/");
  above.pop_back();
  const auto below = split(to, "/");
  const auto [left, right] = std::ranges::mismatch(above, below);
  std::vector<std::string> steps(static_cast<size_t>(above.end() - left), "..");
  steps.insert(steps.end(), right, below.end());
  return steps.empty() ? "." : join(steps, "/");
}

std::optional<Error> place_archive(const Recipe& recipe, size_t index, const Tree& tree,
                                   std::vector<Placement>& placements) {
  const Artifact& artifact = recipe.artifacts[index];
  const Mapping mapping(artifact, tree);
  for (const TreeEntry& entry : tree.entries) {
    if (!recipe.has_static && is_optional_static(entry.path)) continue;
    auto place = mapping.of(entry.path, !entry.is_link());
    if (!place || place->empty()) continue;
    if (recipe.is_for_windows()) place = windows_place(recipe, artifact, *place);
    if (!entry.is_link()) {
      placements.push_back({.path = std::move(*place), .file = &entry, .artifact = index});
      continue;
    }
    const Mapped destination = destination_of(entry);
    if (!destination || (mapping.holds(entry.path) && !mapping.holds(*destination))) {
      return Error{msg(
          "layout.link_outside",
          {{"file", path::name(artifact.file)}, {"link", entry.path}, {"target", entry.target}})};
    }
    const auto named = std::ranges::lower_bound(tree.entries, *destination, {}, &TreeEntry::path);
    const Mapped target =
        mapping.of(*destination,
                   named != tree.entries.end() && named->path == *destination && !named->is_link());
    // Flattening turns `lib/x -> ../targets/x86_64-linux/lib/x` into a link to itself.
    if (!target || target == place) continue;
    placements.push_back(
        {.path = *place, .link = link_between(*place, *target), .artifact = index});
  }
  return std::nullopt;
}

/// Wheels cannot hold links, so they lack the `libcudart.so` that a linker asks for.
void add_library_names(std::vector<Placement>& placements) {
  std::vector<Placement> links;
  for (const Placement& library : placements) {
    if (library.file == nullptr || !library.path.starts_with("lib/lib") ||
        !contains(library.path, ".so.") || path::parent(library.path) != "lib") {
      continue;
    }
    const std::string plain = std::string(before(library.path, ".so.")) + ".so";
    const std::string soname = plain + "." + std::string(before(after(library.path, ".so."), "."));
    for (const std::string& name : {plain, soname}) {
      links.push_back(
          {.path = name, .link = path::name(library.path), .artifact = library.artifact});
    }
  }
  placements.insert(placements.end(), links.begin(), links.end());
}

/// nvcc looks for `gcc` beside itself first, and so does a build with `bin` on its path.
void add_compiler_names(const Record& record, std::vector<Placement>& placements) {
  const auto own = std::ranges::find_if(placements, [](const Placement& one) {
    return one.path.starts_with(std::string(toolchain_folder) + "bin/") &&
           one.path.ends_with("-linux-gnu-gcc");
  });
  const bool has_own = own != placements.end();
  if (!has_own && !record.host_compiler) return;
  const std::string compiler = has_own ? "../" + own->path : *record.host_compiler;
  const size_t artifact = has_own ? own->artifact : 0;
  const auto sibling = [&](std::string_view from, std::string_view to) {
    return path::join(path::parent(compiler), replace_all(path::name(compiler), from, to));
  };
  for (const char* name : {"bin/gcc", "bin/cc"}) {
    placements.push_back({.path = name, .link = sibling("g++", "gcc"), .artifact = artifact});
  }
  for (const char* name : {"bin/g++", "bin/c++"}) {
    placements.push_back({.path = name, .link = sibling("gcc", "g++"), .artifact = artifact});
  }
}

/// A folder beats a link of its name, so that nothing is ever written through a link.
Layout without_clashes(std::vector<Placement> placements, bool ignores_case) {
  std::set<std::string, std::less<>> folders;
  for (const Placement& placement : placements) {
    for (std::string_view folder = placement.path; contains(folder, "/");) {
      folder = folder.substr(0, folder.rfind('/'));
      if (folders.contains(folder)) break;
      folders.emplace(folder);
    }
  }
  // A file beats a link too: conda has `bin/nvcc` and, under `targets`, a link to it.
  std::ranges::stable_partition(placements, [](auto& one) { return one.file != nullptr; });
  std::unordered_set<std::string> taken;
  const auto take = [&](const std::string& path) {
    return taken.insert(ignores_case ? to_lower(path) : path).second;
  };
  std::ranges::for_each(folders, take);
  std::erase_if(placements, [&](auto& placement) { return !take(placement.path); });
  return {{folders.begin(), folders.end()}, std::move(placements)};
}

}  // namespace

bool is_optional_static(std::string_view path) {
  if (!path.ends_with(".a") && !path.ends_with(".lib")) return false;
  const std::string name = path::name(path);
  return contains(name, "_static") &&
         !starts_with_any(name, {"libcudart", "libnvptxcompiler", "cudart", "nvptxcompiler"});
}

Result<Layout> lay_out(const Record& record, const std::vector<const Tree*>& trees) {
  std::vector<Placement> placements;
  for (size_t index = 0; index < trees.size(); ++index) {
    if (record.recipe.artifacts[index].is_installer()) continue;
    if (auto error = place_archive(record.recipe, index, *trees[index], placements)) return *error;
  }
  const auto has_path = [&](std::string_view start) {
    return std::ranges::any_of(placements, [&](auto& one) { return one.path.starts_with(start); });
  };
  const bool is_for_windows = record.recipe.is_for_windows();
  if (record.recipe.has_nvcc() &&
      std::ranges::find(placements, is_for_windows ? "bin/nvcc.exe" : "bin/nvcc",
                        &Placement::path) == placements.end()) {
    return Error{msg("layout.no_nvcc")};
  }
  for (const Product& product : record.recipe.products) {
    const bool is_empty = std::ranges::none_of(placements, [&](const Placement& one) {
      return record.recipe.artifacts[one.artifact].product == product.name &&
             !one.path.starts_with("share/doc/");
    });
    if (is_empty && is_one_of(product.name, {"cudnn", "nccl", "tensorrt"}))
      return Error{msg("layout.no_library", {{"name", product.name}})};
  }
  if (is_for_windows) return without_clashes(std::move(placements), true);
  add_library_names(placements);
  add_compiler_names(record, placements);
  // nvcc's profile looks in `lib64`.
  if (has_path("lib/")) placements.push_back({.path = "lib64", .link = "lib"});
  return without_clashes(std::move(placements), false);
}

}  // namespace accelup
