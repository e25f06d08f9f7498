#include "binary/system_loader.hpp"

#include "base/bytes.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

constexpr uint16_t elf_i386 = 3;

std::string triplet_of(ElfTarget target) {
  if (target.machine == elf_aarch64) return "aarch64-linux-gnu";
  return target.machine == elf_i386 ? "i386-linux-gnu" : "x86_64-linux-gnu";
}

/// The loader keeps its folders as one run of strings, each with a slash at both ends.
std::vector<std::string> built_in_folders(std::string_view constants) {
  const auto is_folder = [](std::string_view text) {
    return text.starts_with('/') && text.ends_with('/') && contains(text, "/lib") &&
           !contains(text, " ");
  };
  std::vector<std::string> folders;
  for (size_t at = 0; at < constants.size() && folders.size() < 16;) {
    const std::string_view text = read_string(constants, at);
    if (is_folder(text) && !has(folders, path::tidy(text))) {
      folders.push_back(path::tidy(text));
    } else if (!folders.empty()) {
      break;
    }
    at += text.size() + 1;
  }
  return folders;
}

std::optional<Version> release_of(const ElfFile& elf) {
  return Version::parse_leading(after_in_binary(elf.constants(), "release version "));
}

/// A floor only: some releases of glibc add no symbol version.
std::optional<Version> newest_symbol_version(const ElfFile& libc) {
  std::optional<Version> newest;
  for (const std::string_view name : libc.version_definitions()) {
    newest = std::max(newest, Version::parse(after(name, "GLIBC_")));
  }
  return newest;
}

bool suits(uint32_t cache_flags, ElfTarget target) {
  if (target.machine == elf_x86_64) return cache_flags == (target.is_64_bit ? 0x0303 : 0x0803);
  if (target.machine == elf_aarch64) return cache_flags == 0x0A03;
  return target.machine != elf_i386 || cache_flags == 1 || cache_flags == 3;
}

}  // namespace

ElfTarget elf_target_named(std::string_view architecture) {
  return {true, architecture == "aarch64" ? elf_aarch64 : elf_x86_64};
}

std::string usual_loader_path(ElfTarget target) {
  if (target.machine == elf_aarch64) return "/lib/ld-linux-aarch64.so.1";
  return target.machine == elf_i386 ? "/lib/ld-linux.so.2" : "/lib64/ld-linux-x86-64.so.2";
}

SystemLoader::SystemLoader(const Host& host, Binaries& binaries, ElfTarget target, std::string path)
    : files_(*host.files), target_(target), path_(std::move(path)), processor_(host.processor) {
  if (target != elf_target_named(processor_.architecture)) {
    processor_ = {
        {},
        target.machine == elf_i386 ? "i686" : std::string(before(triplet_of(target), "-")),
        {},
        {}};
  }
  read_loader(binaries);
  read_cache();
  read_c_library(binaries);
  if (has_legacy_capabilities()) {
    legacy_names_ = {"tls", processor_.platform};
    append(legacy_names_, processor_.capabilities);
  }
}

void SystemLoader::read_loader(Binaries& binaries) {
  if (const ElfFile* loader = binaries.elf(path_)) {
    default_folders_ = built_in_folders(slice(loader->constants(), 0, 1U << 20U));
    glibc_ = release_of(*loader);
  }
  if (default_folders_.empty()) {
    const std::string triplet = triplet_of(target_);
    default_folders_ = {"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib",
                        "/usr/lib"};
  }
}

void SystemLoader::read_c_library(Binaries& binaries) {
  std::vector<std::string> candidates = cached("libc.so.6");
  for (const std::string& folder : default_folders_) {
    candidates.push_back(path::join(folder, "libc.so.6"));
  }
  for (const std::string& candidate : candidates) {
    const ElfFile* libc = binaries.elf(candidate);
    if (libc == nullptr || libc->target() != target_) continue;
    has_c_library_ = true;
    if (!glibc_) glibc_ = release_of(*libc);
    if (!glibc_) glibc_ = newest_symbol_version(*libc);
    return;
  }
}

void SystemLoader::read_cache() {
  const std::string file = "/etc/ld.so.cache";
  auto mapped = files_.map(file);
  if (!mapped) {
    if (mapped.error() != IoError::not_found) cache_damage_ = describe(mapped.error(), file);
    return;
  }
  cache_file_ = std::move(*mapped);
  auto entries = parse_ld_cache(cache_file_.bytes);
  if (!entries) {
    cache_damage_ = entries.error();
    return;
  }
  cache_ = std::move(*entries);
  std::erase_if(cache_, [&](const CacheEntry& entry) { return !suits(entry.flags, target_); });
}

bool SystemLoader::has_levels() const { return !glibc_ || *glibc_ >= Version{2, 33}; }

bool SystemLoader::has_legacy_capabilities() const { return glibc_ && *glibc_ < Version{2, 37}; }

uint64_t SystemLoader::legacy_capability_bits() const {
  uint64_t bits = 0;
  for (const auto& [name, bit] :
       {std::pair{"x86_64", 1U}, {"avx512_1", 2U}, {"haswell", 50U}, {"tls", 63U}}) {
    if (has(legacy_names_, name)) bits |= uint64_t{1} << bit;
  }
  return bits;
}

bool SystemLoader::is_in_default_folder(std::string_view file) const {
  return std::ranges::any_of(default_folders_,
                             [&](auto& folder) { return path::is_inside(file, folder); });
}

std::string SystemLoader::library_folder_name() const {
  const std::string& first = default_folders_.front();
  return first.substr(first.rfind("/lib") + 1);
}

std::vector<std::string> SystemLoader::cached(std::string_view name) const {
  const auto& levels = processor_.levels;
  const auto rank = [&](const CacheEntry* entry) {
    return std::ranges::find(levels, entry->level) - levels.begin();
  };
  std::vector<const CacheEntry*> usable;
  for (const CacheEntry& entry : cache_) {
    if (entry.name != name || (entry.capabilities & ~legacy_capability_bits()) != 0) continue;
    if (entry.level.empty() || (has_levels() && has(levels, entry.level))) usable.push_back(&entry);
  }
  std::ranges::stable_sort(usable, {}, rank);
  std::vector<std::string> paths;
  paths.reserve(usable.size());
  for (const CacheEntry* entry : usable) paths.emplace_back(entry->path);
  return paths;
}

/// Every selection of the legacy names, in their order, with the most specific first.
void SystemLoader::add_legacy_places(const std::string& folder, size_t from,
                                     std::vector<std::string>& places) const {
  for (size_t index = from; index < legacy_names_.size(); ++index) {
    const std::string inner = path::join(folder, legacy_names_[index]);
    if (files_.is_folder(inner)) add_legacy_places(inner, index + 1, places);
  }
  add_once(places, folder);
}

const std::vector<std::string>& SystemLoader::places_in(const std::string& folder) const {
  return places_.get(folder, [&] {
    std::vector<std::string> places;
    if (!files_.is_folder(folder)) return places;
    if (has_levels() && files_.is_folder(path::join(folder, "glibc-hwcaps"))) {
      for (const std::string& level : processor_.levels) {
        places.push_back(path::join(folder, "glibc-hwcaps/" + level));
      }
    }
    add_legacy_places(folder, 0, places);
    return places;
  });
}

}  // namespace accelup
