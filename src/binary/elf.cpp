// The file's structure: header, segments, dynamic section, version records and sections.
#include "binary/elf.hpp"

#include <algorithm>
#include <map>

#include "base/bytes.hpp"

namespace accelup {
namespace {

// Declared here because <elf.h> does not exist on Windows.
enum FileKind : uint8_t { relocatable = 1, executable = 2, shared = 3 };
enum SegmentKind : uint8_t { load = 1, dynamic = 2, interpreter = 3 };
enum Tag : uint32_t {
  tag_needed = 1,
  tag_hash = 4,
  tag_strings = 5,
  tag_symbols = 6,
  tag_strings_size = 10,
  tag_soname = 14,
  tag_rpath = 15,
  tag_runpath = 29,
  tag_gnu_hash = 0x6FFFFEF5,
  tag_symbol_versions = 0x6FFFFFF0,
  tag_flags_1 = 0x6FFFFFFB,
  tag_version_definitions = 0x6FFFFFFC,
  tag_version_needs = 0x6FFFFFFE,
  tag_filter = 0x7FFFFFFF,
};
constexpr uint64_t flag_no_default_folders = 0x800;
constexpr uint64_t flag_position_independent_executable = 0x08000000;

constexpr size_t dynamic_entry_limit = 4096;
constexpr size_t version_record_limit = 4096;

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

std::optional<ElfTarget> elf_target_of(std::string_view bytes) {
  constexpr size_t smallest_header = 52;
  if (!is_elf(bytes) || bytes.size() < smallest_header) return std::nullopt;
  return ElfTarget{read_u8(bytes, 4) == 2, read_u16(bytes, 18)};
}

Result<ElfFile, Message> ElfFile::parse(MappedFile file) {
  const std::string_view bytes = file.bytes;
  if (bytes.empty()) return msg("elf.empty");
  if (!is_elf(bytes)) return msg("elf.not_elf");
  const auto target = elf_target_of(bytes);
  if (!target || (target->is_64_bit && bytes.size() < 64)) return msg("elf.cut");
  if (read_u8(bytes, 5) == 2) return msg("elf.big_endian");
  const uint16_t kind = read_u16(bytes, 16);
  const uint8_t word_class = read_u8(bytes, 4);
  if (word_class < 1 || word_class > 2 || read_u8(bytes, 5) != 1 || read_u8(bytes, 6) != 1 ||
      kind < relocatable || kind > shared) {
    return msg("elf.bad_header");
  }

  ElfFile elf(std::move(file));
  elf.target_ = *target;
  elf.is_executable_ = kind == executable;
  if (kind == relocatable) return elf;
  const auto dynamic = elf.read_segments();
  if (!dynamic) return dynamic.error();
  if (auto damage = elf.read_dynamic(*dynamic)) return *damage;
  // Before binutils 2.26 nothing marked a position-independent program, but it has no soname.
  elf.is_shared_library_ = kind == shared && !elf.is_executable_ && !dynamic->empty();
  elf.is_executable_ |= elf.links_.interpreter && !elf.links_.soname;
  return elf;
}

uint64_t ElfFile::word(std::string_view from, uint64_t offset) const {
  return target_.is_64_bit ? read_u64(from, offset) : read_u32(from, offset);
}

std::string_view ElfFile::at_address(uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address >= segment.address && address - segment.address < segment.size) {
      return slice(slice(bytes(), segment.offset, segment.size), address - segment.address);
    }
  }
  return {};
}

/// Returns the dynamic section, which a static program lacks.
Result<std::string_view, Message> ElfFile::read_segments() {
  const uint64_t size = word_size();
  const uint64_t table = word(bytes(), 24 + size);
  const uint64_t entry_size = read_u16(bytes(), 30 + 3 * size);
  const uint64_t count = read_u16(bytes(), 32 + 3 * size);
  if (entry_size != (target_.is_64_bit ? 56 : 32) || count > 1024) return msg("elf.bad_header");
  if (!fits(bytes(), table, entry_size * count)) return msg("elf.cut");

  std::optional<Segment> dynamic_segment;
  for (uint64_t index = 0; index < count; ++index) {
    const std::string_view entry = slice(bytes(), table + index * entry_size, entry_size);
    const Segment segment{word(entry, 2 * size), word(entry, size), word(entry, 4 * size)};
    const uint32_t kind = read_u32(entry, 0);
    if (kind == load && segment.size != 0) {
      if (!fits(bytes(), segment.offset, segment.size)) return msg("elf.cut");
      segments_.push_back(segment);
    }
    if (kind == dynamic && segment.size != 0) dynamic_segment = segment;
    if (kind == interpreter) links_.interpreter = read_string(bytes(), segment.offset);
  }
  if (segments_.empty()) return msg("elf.bad_header");
  if (!dynamic_segment) return std::string_view();
  const std::string_view section = at_address(dynamic_segment->address);
  if (section.empty()) return msg("elf.bad_dynamic");
  return section;
}

std::optional<Message> ElfFile::read_dynamic(std::string_view dynamic) {
  std::map<uint64_t, uint64_t> values;
  std::vector<uint64_t> needed;
  for (uint64_t index = 0;; ++index) {
    const uint64_t tag = word(dynamic, 2 * index * word_size());
    const uint64_t value = word(dynamic, (2 * index + 1) * word_size());
    if (tag == 0) break;
    if (index == dynamic_entry_limit) return msg("elf.bad_dynamic");
    if (tag == tag_needed || tag == tag_filter) needed.push_back(value);
    values[tag] = value;
  }
  const auto table = [&](Tag tag) { return values.contains(tag) ? at_address(values[tag]) : ""; };
  strings_ = table(tag_strings);
  if (values.contains(tag_strings_size)) strings_ = slice(strings_, 0, values[tag_strings_size]);
  symbols_ = table(tag_symbols);
  symbol_versions_ = table(tag_symbol_versions);
  gnu_hash_ = table(tag_gnu_hash);
  old_hash_ = table(tag_hash);

  for (const uint64_t offset : needed) {
    constexpr size_t longest_path = 4096;
    const std::string_view name = read_string(strings_, offset);
    if (name.empty() || name.size() > longest_path) return msg("elf.bad_dynamic");
    links_.needed.push_back(name);
  }
  const auto string = [&](Tag tag) {
    return values.contains(tag) ? std::optional(read_string(strings_, values[tag])) : std::nullopt;
  };
  links_.soname = string(tag_soname);
  links_.runpath = string(tag_runpath);
  // With both present, the loader drops the RPATH.
  if (!links_.runpath) links_.rpath = string(tag_rpath);
  links_.skips_default_folders = (values[tag_flags_1] & flag_no_default_folders) != 0;
  is_executable_ |= (values[tag_flags_1] & flag_position_independent_executable) != 0;
  read_version_needs(table(tag_version_needs));
  read_version_definitions(table(tag_version_definitions));
  return std::nullopt;
}

void ElfFile::read_version_needs(std::string_view records) {
  const auto next = [](std::string_view record) {
    const uint32_t distance = read_u32(record, 12);
    return distance == 0 ? std::string_view() : slice(record, distance);
  };
  for (size_t seen = 0; records.size() >= 16 && seen++ < version_record_limit;
       records = next(records)) {
    const std::string_view file = read_string(strings_, read_u32(records, 4));
    for (std::string_view need = slice(records, read_u32(records, 8));
         need.size() >= 16 && seen++ < version_record_limit; need = next(need)) {
      version_needs_.push_back({file, read_string(strings_, read_u32(need, 8)),
                                (read_u16(need, 4) & 2U) != 0,
                                static_cast<uint16_t>(read_u16(need, 6) & 0x7FFFU)});
    }
  }
}

void ElfFile::read_version_definitions(std::string_view records) {
  for (size_t seen = 0; records.size() >= 20 && seen < version_record_limit; ++seen) {
    const size_t index = read_u16(records, 4) & 0x7FFFU;
    if (index >= version_definitions_.size()) version_definitions_.resize(index + 1);
    version_definitions_[index] = read_string(strings_, read_u32(records, read_u32(records, 12)));
    const uint32_t distance = read_u32(records, 16);
    if (distance == 0) break;
    records = slice(records, distance);
  }
}

std::optional<ElfSection> ElfFile::section(std::string_view name) const {
  const uint64_t size = word_size();
  const std::string_view table = slice(bytes(), word(bytes(), 24 + 2 * size));
  const uint64_t entry_size = read_u16(bytes(), 34 + 3 * size);
  const uint64_t count = read_u16(bytes(), 36 + 3 * size);
  const auto extent = [&](uint64_t index) {
    const std::string_view entry = slice(table, index * entry_size, entry_size);
    return ElfSection{word(entry, 8 + 2 * size), word(entry, 8 + 3 * size)};
  };
  const ElfSection names_at = extent(read_u16(bytes(), 38 + 3 * size));
  const std::string_view names = slice(bytes(), names_at.offset, names_at.size);
  for (uint64_t index = 1; index < count && fits(table, index * entry_size, entry_size); ++index) {
    constexpr uint32_t without_content = 8;
    if (read_string(slice(names, read_u32(table, index * entry_size), name.size() + 1), 0) ==
            name &&
        read_u32(table, index * entry_size + 4) != without_content) {
      return extent(index);
    }
  }
  return std::nullopt;
}

std::string_view ElfFile::constants() const {
  // A file cannot make a search for text in it take long by being huge.
  constexpr uint64_t search_limit = uint64_t{128} << 20U;
  const ElfSection found = section(".rodata").value_or(ElfSection{0, bytes().size()});
  return for_scanning(slice(bytes(), found.offset, std::min(found.size, search_limit)));
}

}  // namespace accelup
