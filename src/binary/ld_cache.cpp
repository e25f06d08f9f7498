#include "binary/ld_cache.hpp"

#include <algorithm>

#include "base/bytes.hpp"

namespace accelup {
namespace {

constexpr std::string_view old_magic = "ld.so-1.7.0";
constexpr std::string_view new_magic = "glibc-ld.so.cache1.1";
constexpr uint64_t old_header_size = 16;
constexpr uint64_t old_entry_size = 12;
constexpr uint64_t new_header_size = 48;
constexpr uint64_t new_entry_size = 24;
constexpr uint64_t entry_limit = 200'000;

std::string_view path_at(std::string_view strings, uint32_t offset) {
  return read_string(slice(strings, offset, 4096), 0);
}

/// The offsets of the names of the `glibc-hwcaps` folders, four bytes each.
std::string_view level_table(std::string_view file, std::string_view cache) {
  constexpr uint32_t extension_magic = 0xEAA42174;
  constexpr uint32_t levels_tag = 1;
  const std::string_view extension = slice(file, read_u32(cache, 32));
  if (read_u32(extension, 0) != extension_magic) return {};
  for (uint64_t index = 0; index < std::min(read_u32(extension, 4), 64U); ++index) {
    const std::string_view section = slice(extension, 8 + 16 * index, 16);
    if (read_u32(section, 0) == levels_tag) {
      return slice(file, read_u32(section, 8), read_u32(section, 12));
    }
  }
  return {};
}

Result<std::vector<CacheEntry>, Message> parse_new(std::string_view file, std::string_view cache) {
  const uint64_t count = read_u32(cache, 20);
  if (count > entry_limit || !fits(cache, new_header_size, count * new_entry_size)) {
    return msg("cache.damaged");
  }
  const std::string_view levels = level_table(file, cache);
  std::vector<CacheEntry> entries;
  entries.reserve(count);
  for (uint64_t index = 0; index < count; ++index) {
    const std::string_view record = slice(cache, new_header_size + index * new_entry_size);
    CacheEntry entry{path_at(cache, read_u32(record, 4)),
                     path_at(cache, read_u32(record, 8)),
                     read_u32(record, 0),
                     read_u64(record, 16),
                     {}};
    // Bit 62 turns the field into an index of the level table.
    if ((entry.capabilities >> 62U) == 1) {
      entry.level = path_at(cache, read_u32(levels, 4 * (entry.capabilities & UINT32_MAX)));
      entry.capabilities = 0;
    }
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace

Result<std::vector<CacheEntry>, Message> parse_ld_cache(std::string_view bytes) {
  if (bytes.starts_with(new_magic)) return parse_new(bytes, bytes);
  const uint64_t count = read_u32(bytes, 12);
  if (!bytes.starts_with(old_magic) || count > entry_limit ||
      !fits(bytes, old_header_size, count * old_entry_size)) {
    return msg("cache.damaged");
  }
  const uint64_t end = old_header_size + count * old_entry_size;
  const std::string_view newer = slice(bytes, (end + 7) / 8 * 8);
  if (newer.starts_with(new_magic)) return parse_new(bytes, newer);

  const std::string_view strings = slice(bytes, end);
  std::vector<CacheEntry> entries;
  for (uint64_t at = old_header_size; at < end; at += old_entry_size) {
    entries.push_back({path_at(strings, read_u32(bytes, at + 4)),
                       path_at(strings, read_u32(bytes, at + 8)),
                       read_u32(bytes, at),
                       0,
                       {}});
  }
  return entries;
}

}  // namespace accelup
