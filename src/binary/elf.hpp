#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "host/file_system.hpp"

namespace accelup {

/// What must be equal for two ELF files to share a process.
struct ElfTarget {
  bool is_64_bit = true;
  uint16_t machine = 0;

  bool operator==(const ElfTarget&) const = default;
};

inline constexpr uint16_t elf_x86_64 = 62;
inline constexpr uint16_t elf_aarch64 = 183;

bool is_elf(std::string_view bytes);
/// From the header alone, which is all that the loader reads of a file that it passes over.
std::optional<ElfTarget> elf_target_of(std::string_view bytes);

struct ElfSection {
  uint64_t offset = 0;
  uint64_t size = 0;
};

struct VersionNeed {
  std::string_view file;
  std::string_view version;
  bool is_weak = false;
  uint16_t index = 0;
};

struct ElfImport {
  std::string_view name;
  const VersionNeed* version = nullptr;
};

/// The dynamic section's entries that steer the loader.
struct ElfLinks {
  std::optional<std::string_view> interpreter;
  std::optional<std::string_view> soname;
  std::optional<std::string_view> rpath;
  std::optional<std::string_view> runpath;
  std::vector<std::string_view> needed;
  bool skips_default_folders = false;
};

/// A little-endian ELF file, read as the loader reads it: through its program headers.
/// Any bytes are safe to give it. Its views live as long as it does.
class ElfFile {
 public:
  static Result<ElfFile, Message> parse(MappedFile file);

  [[nodiscard]] std::string_view bytes() const { return file_.bytes; }
  [[nodiscard]] ElfTarget target() const { return target_; }
  [[nodiscard]] bool is_executable() const { return is_executable_; }
  [[nodiscard]] bool is_shared_library() const { return is_shared_library_; }
  [[nodiscard]] const ElfLinks& links() const { return links_; }
  [[nodiscard]] const std::vector<VersionNeed>& version_needs() const { return version_needs_; }
  /// By version index; empty names stand in the gaps.
  [[nodiscard]] const std::vector<std::string_view>& version_definitions() const {
    return version_definitions_;
  }

  [[nodiscard]] std::optional<ElfSection> section(std::string_view name) const;
  /// Where its string constants are: `.rodata`, or the whole file if it has no such section.
  [[nodiscard]] std::string_view constants() const;

  /// The symbols that another file must define. Weak ones are left out.
  [[nodiscard]] std::vector<ElfImport> imports() const;
  [[nodiscard]] size_t symbol_count() const;

  /// A symbol's name with its hash, computed once for a search through many files.
  struct Query {
    explicit Query(std::string_view symbol, std::string_view wanted_version = {});
    std::string_view name;
    std::string_view version;
    uint32_t hash = 5381;
  };
  [[nodiscard]] bool defines(const Query& query) const { return find(query).has_value(); }
  /// The bytes of an exported constant.
  [[nodiscard]] std::string_view data_of(std::string_view symbol) const;

 private:
  struct Segment {
    uint64_t address, offset, size;
  };
  struct Symbol {
    uint32_t name;
    uint8_t binding;
    bool is_defined;
    uint64_t address, size;
  };

  explicit ElfFile(MappedFile file) : file_(std::move(file)) {}

  [[nodiscard]] uint64_t word_size() const { return target_.is_64_bit ? 8 : 4; }
  [[nodiscard]] uint64_t word(std::string_view from, uint64_t offset) const;
  [[nodiscard]] std::string_view at_address(uint64_t address) const;
  [[nodiscard]] Result<std::string_view, Message> read_segments();
  [[nodiscard]] std::optional<Message> read_dynamic(std::string_view dynamic);
  void read_version_needs(std::string_view records);
  void read_version_definitions(std::string_view records);

  [[nodiscard]] Symbol symbol(uint64_t index) const;
  [[nodiscard]] bool answers(uint32_t index, const Query& query) const;
  [[nodiscard]] std::optional<uint32_t> find(const Query& query) const;
  [[nodiscard]] std::optional<uint32_t> find_by_old_hash(const Query& query) const;

  MappedFile file_;
  ElfTarget target_;
  bool is_executable_ = false;
  bool is_shared_library_ = false;
  std::vector<Segment> segments_;
  ElfLinks links_;
  std::string_view strings_, symbols_, symbol_versions_, gnu_hash_, old_hash_;
  std::vector<VersionNeed> version_needs_;
  std::vector<std::string_view> version_definitions_;
};

}  // namespace accelup
