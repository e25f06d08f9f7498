// The dynamic symbol table, and look-ups through its hash tables.
#include "base/bytes.hpp"
#include "base/lists.hpp"
#include "binary/elf.hpp"

namespace accelup {
namespace {

enum Binding : uint8_t { local = 0, global = 1 };

// Real chains are a few entries long, and the largest libraries have under a million symbols.
constexpr uint32_t chain_limit = 4096;
constexpr uint64_t symbol_limit = 4'000'000;
constexpr size_t import_limit = 200'000;
constexpr uint64_t relocation_limit = 20'000;

constexpr uint16_t version_index_mask = 0x7FFF;

/// The variables that a program holds copies of. They look defined, but a library must supply them.
std::vector<uint32_t> copied_symbols(const ElfFile& program) {
  constexpr uint64_t entry_size = 24;
  const uint32_t copy = program.target().machine == elf_aarch64 ? 1024 : 5;
  const bool is_known = program.target() == ElfTarget{true, elf_x86_64} ||
                        program.target() == ElfTarget{true, elf_aarch64};
  const ElfSection extent = program.section(".rela.dyn").value_or(ElfSection());
  const std::string_view table = slice(program.bytes(), extent.offset, is_known ? extent.size : 0);
  // Linkers put the relative relocations first, and a large program has a great many.
  const uint64_t count = table.size() / entry_size;
  std::vector<uint32_t> copied;
  for (uint64_t index = count - std::min(count, relocation_limit); index < count; ++index) {
    if (read_u32(table, index * entry_size + 8) == copy) {
      copied.push_back(read_u32(table, index * entry_size + 12));
    }
  }
  return copied;
}

}  // namespace

ElfFile::Query::Query(std::string_view symbol, std::string_view wanted_version)
    : name(symbol), version(wanted_version) {
  for (const char c : name) hash = hash * 33 + static_cast<uint8_t>(c);
}

ElfFile::Symbol ElfFile::symbol(uint64_t index) const {
  const bool wide = target_.is_64_bit;
  const std::string_view entry = slice(symbols_, index * (wide ? 24 : 16));
  return {.name = read_u32(entry, 0),
          .binding = static_cast<uint8_t>(read_u8(entry, wide ? 4 : 12) >> 4U),
          .is_defined = read_u16(entry, wide ? 6 : 14) != 0,
          .address = word(entry, word_size()),
          .size = word(entry, 2 * word_size())};
}

size_t ElfFile::symbol_count() const {
  const uint64_t entry_size = target_.is_64_bit ? 24 : 16;
  uint64_t count = 0;
  if (!old_hash_.empty()) {
    count = read_u32(old_hash_, 4);
  } else if (const auto table = section(".dynsym")) {
    count = table->size / entry_size;
  } else if (strings_.data() > symbols_.data()) {
    // Nothing states the count, but linkers put the names right behind the symbols.
    count = static_cast<uint64_t>(strings_.data() - symbols_.data()) / entry_size;
  }
  return std::min({count, symbols_.size() / entry_size, symbol_limit});
}

std::vector<ElfImport> ElfFile::imports() const {
  // A library's undefined symbols come before the hashed ones, which spares reading the rest.
  // That fails for a program, and where nothing is exported and the boundary is given as 1.
  const uint64_t room = symbols_.size() / (target_.is_64_bit ? 24 : 16);
  const uint64_t first_hashed = std::min<uint64_t>(read_u32(gnu_hash_, 4), room);
  const uint64_t end =
      first_hashed > 1 && !is_executable_ ? std::min(first_hashed, symbol_limit) : symbol_count();
  std::vector<ElfImport> imports;
  const auto add = [&](uint64_t index) {
    const Symbol entry = symbol(index);
    const std::string_view name = read_string(slice(strings_, entry.name, 16384), 0);
    const uint16_t version = read_u16(symbol_versions_, 2 * index) & version_index_mask;
    if (entry.binding != global || name.empty()) return;
    imports.push_back(
        {name, first_where(version_needs_, [&](auto& need) { return need.index == version; })});
  };
  for (uint64_t index = 1; index < end && imports.size() < import_limit; ++index) {
    if (!symbol(index).is_defined) add(index);
  }
  if (is_executable_) std::ranges::for_each(copied_symbols(*this), add);
  return imports;
}

bool ElfFile::answers(uint32_t index, const Query& query) const {
  const Symbol entry = symbol(index);
  if (!entry.is_defined || entry.binding == local ||
      read_string(slice(strings_, entry.name, query.name.size() + 1), 0) != query.name) {
    return false;
  }
  const uint16_t tag = read_u16(symbol_versions_, 2 * uint64_t{index});
  const size_t version = tag & version_index_mask;
  const bool is_default = tag == version;
  // Asked for no version, glibc takes the oldest (index 2) or the default.
  if (query.version.empty()) return version <= 2 || is_default;
  if (version <= 1) return is_default;
  if (version < version_definitions_.size()) return version_definitions_[version] == query.version;
  // A program's copy of a library's variable carries the version that it was taken from.
  return std::ranges::any_of(version_needs_, [&](const VersionNeed& need) {
    return need.index == version && need.version == query.version;
  });
}

std::optional<uint32_t> ElfFile::find(const Query& query) const {
  if (gnu_hash_.empty()) return find_by_old_hash(query);
  const uint64_t buckets = read_u32(gnu_hash_, 0);
  const uint32_t first_hashed = read_u32(gnu_hash_, 4);
  const uint64_t filter_words = read_u32(gnu_hash_, 8);
  if (buckets == 0 || filter_words == 0) return std::nullopt;

  const uint64_t bits = 8 * word_size();
  const uint64_t filter =
      word(gnu_hash_, 16 + (query.hash / bits & (filter_words - 1)) * word_size());
  const uint32_t second_hash = query.hash >> (read_u32(gnu_hash_, 12) % 32);
  if ((filter >> (query.hash % bits) & filter >> (second_hash % bits) & 1U) == 0) {
    return std::nullopt;
  }

  const uint64_t buckets_at = 16 + filter_words * word_size();
  const std::string_view chains = slice(gnu_hash_, buckets_at + 4 * buckets);
  uint32_t index = read_u32(gnu_hash_, buckets_at + 4 * (query.hash % buckets));
  for (uint32_t step = 0; index >= first_hashed && index != 0 && step < chain_limit;
       ++step, ++index) {
    const uint32_t hash = read_u32(chains, 4 * uint64_t{index - first_hashed});
    if ((hash | 1U) == (query.hash | 1U) && answers(index, query)) return index;
    if ((hash & 1U) != 0) break;
  }
  return std::nullopt;
}

std::optional<uint32_t> ElfFile::find_by_old_hash(const Query& query) const {
  const uint64_t buckets = read_u32(old_hash_, 0);
  if (buckets == 0) return std::nullopt;
  uint32_t hash = 0;
  for (const char c : query.name) {
    hash = (hash << 4U) + static_cast<uint8_t>(c);
    hash = (hash ^ (hash >> 24U & 0xF0U)) & 0x0FFFFFFFU;
  }
  uint32_t index = read_u32(old_hash_, 8 + 4 * (hash % buckets));
  for (uint32_t step = 0; index != 0 && step < chain_limit; ++step) {
    if (answers(index, query)) return index;
    index = read_u32(old_hash_, 8 + 4 * (buckets + index));
  }
  return std::nullopt;
}

std::string_view ElfFile::data_of(std::string_view symbol_name) const {
  const auto index = find(Query(symbol_name));
  if (!index) return {};
  const Symbol entry = symbol(*index);
  return slice(at_address(entry.address), 0, entry.size);
}

}  // namespace accelup
