#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.hpp"
#include "base/version.hpp"
#include "binary/binaries.hpp"
#include "binary/ld_cache.hpp"
#include "host/host.hpp"

namespace accelup {

/// What one `ld.so` knows before it sees a program: its built-in folders, its cache, and the
/// hardware-specific subfolders that it searches. Read from the loader's file, never by running it.
class SystemLoader {
 public:
  SystemLoader(const Host& host, Binaries& binaries, ElfTarget target, std::string path);

  [[nodiscard]] ElfTarget target() const { return target_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::optional<Version>& glibc() const { return glibc_; }
  /// False in a partial tree with no C library, where a missing system library means nothing.
  [[nodiscard]] bool has_c_library() const { return has_c_library_; }
  [[nodiscard]] const std::vector<std::string>& default_folders() const { return default_folders_; }
  [[nodiscard]] bool is_in_default_folder(std::string_view file) const;
  /// What `$LIB` and `$PLATFORM` stand for.
  [[nodiscard]] std::string library_folder_name() const;
  [[nodiscard]] const std::string& platform() const { return processor_.platform; }

  [[nodiscard]] const std::vector<CacheEntry>& cache() const { return cache_; }
  [[nodiscard]] const std::optional<Message>& cache_damage() const { return cache_damage_; }
  /// The cache's usable entries for a name. The loader tries only the first.
  [[nodiscard]] std::vector<std::string> cached(std::string_view name) const;

  /// The folders to try for one entry of a search path, best first; none if it does not exist.
  const std::vector<std::string>& places_in(const std::string& folder) const;

 private:
  void read_loader(Binaries& binaries);
  void read_c_library(Binaries& binaries);
  void read_cache();
  [[nodiscard]] bool has_levels() const;
  [[nodiscard]] bool has_legacy_capabilities() const;
  [[nodiscard]] uint64_t legacy_capability_bits() const;
  void add_legacy_places(const std::string& folder, size_t from,
                         std::vector<std::string>& places) const;

  const FileSystem& files_;
  ElfTarget target_;
  std::string path_;
  Processor processor_;
  std::optional<Version> glibc_;
  bool has_c_library_ = false;
  std::vector<std::string> default_folders_;
  std::vector<std::string> legacy_names_;
  MappedFile cache_file_;
  std::vector<CacheEntry> cache_;
  std::optional<Message> cache_damage_;
  mutable Memo<std::vector<std::string>> places_;
};

/// The ELF target of an architecture's name, and where its loader usually is.
ElfTarget elf_target_named(std::string_view architecture);
std::string usual_loader_path(ElfTarget target);

}  // namespace accelup
