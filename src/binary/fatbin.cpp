#include "binary/fatbin.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

constexpr uint32_t container_magic = 0xBA55ED50;
constexpr uint64_t container_header_size = 16;
constexpr uint64_t entry_header_size = 64;
constexpr uint64_t smallest_entry_header = 48;
constexpr uint16_t kind_ptx = 1;
constexpr uint16_t kind_cubin = 2;
constexpr uint64_t flag_compressed = 0x2000 | 0x8000;
constexpr uint64_t flag_exact_target = 0x100000;
constexpr uint64_t flag_family_target = 0x200000;

// The largest real libraries have some ten thousand entries.
constexpr uint64_t read_limit = 500'000;
constexpr size_t target_limit = 256;
constexpr uint64_t small_cubin = 4096;
constexpr uint8_t last_old_cubin_abi = 7;

std::string_view suffix_of(uint64_t flags) {
  if ((flags & flag_exact_target) != 0) return "a";
  return (flags & flag_family_target) != 0 ? "f" : "";
}

std::optional<Version> toolkit_in_note(std::string_view bytes) {
  return Version::parse_leading(after(bytes, "Cuda compilation tools, release "));
}

/// Up to ABI version 7 a cubin has the release in its header, as 124 for 12.4; later, in a note.
std::optional<Version> toolkit_of_cubin(std::string_view cubin) {
  if (!is_elf(cubin)) return std::nullopt;
  const uint32_t number = read_u32(cubin, 20);
  if (read_u8(cubin, 8) <= last_old_cubin_abi && number >= 50 && number < 130) {
    return Version{number / 10, number % 10};
  }
  return toolkit_in_note(cubin);
}

class Walker {
 public:
  explicit Walker(const Reader& file) : file_(file) {}

  GpuCode walk(ElfSection extent) {
    GpuCode code;
    uint64_t at = extent.offset;
    const uint64_t end = at + std::min(extent.size, UINT64_MAX - at);
    while (end - at >= container_header_size) {
      const auto next = read_container(at, end);
      if (!next) {
        code.damage = msg("fatbin.damaged", {{"offset", std::to_string(at)}});
        code.is_complete = false;
        break;
      }
      at = *next;
    }
    for (auto& [order, target] : targets_) code.targets.push_back(std::move(target));
    code.toolkit = toolkit_;
    if (has_other_kinds_) code.is_complete = false;
    return code;
  }

 private:
  struct Container {
    uint32_t cubins = 0;
    uint32_t empty_cubins = 0;
    std::vector<GpuTarget*> ptx;
  };

  /// Returns where the next container may start.
  std::optional<uint64_t> read_container(uint64_t at, uint64_t end) {
    const std::string header = read(at, std::min<uint64_t>(end - at, 256));
    if (header.size() < container_header_size) return std::nullopt;
    if (header.front() == '\0') {
      return at + std::min(header.find_first_not_of('\0'), header.size());  // Padding.
    }
    const uint64_t header_size = read_u16(header, 6);
    const uint64_t size = read_u64(header, 8);
    if (!is_fatbin(header) || header_size < container_header_size || header_size > end - at ||
        size > end - at - header_size) {
      return std::nullopt;
    }
    const uint64_t container_end = at + header_size + size;
    container_ = {};
    for (at += header_size; at < container_end;) {
      const auto length = read_entry(at, container_end - at);
      if (!length) return std::nullopt;
      at += *length;
    }
    // A container is one source file. If its cubins have no kernel, neither has its PTX.
    if (container_.cubins > 0 && container_.empty_cubins == container_.cubins) {
      for (GpuTarget* target : container_.ptx) ++target->empty;
    }
    return container_end;
  }

  /// Returns the entry's length.
  std::optional<uint64_t> read_entry(uint64_t at, uint64_t room) {
    const std::string header = read(at, entry_header_size);
    const uint64_t header_size = read_u32(header, 4);
    const uint64_t payload_size = read_u64(header, 8);
    if (header.size() < smallest_entry_header || header_size < smallest_entry_header ||
        header_size > room || payload_size > room - header_size || targets_.size() > target_limit) {
      return std::nullopt;
    }
    const uint16_t kind = read_u16(header, 0);
    if (kind != kind_ptx && kind != kind_cubin) {
      // Such as code for link-time optimisation, which nvJitLink compiles for the GPU at hand.
      has_other_kinds_ = true;
      return header_size + payload_size;
    }
    const uint32_t number = read_u32(header, 28);
    const uint64_t flags = read_u64(header, 40);
    GpuTarget& target = targets_[{kind == kind_ptx, number, suffix_of(flags)}];
    if (target.count++ == 0) {
      target.name =
          (kind == kind_ptx ? "compute_" : "sm_") + std::to_string(number).append(suffix_of(flags));
    }
    if (kind == kind_ptx) {
      target.isa = std::max(target.isa.value_or(Version()),
                            Version{read_u16(header, 26), read_u16(header, 24)});
      container_.ptx.push_back(&target);
    } else {
      ++container_.cubins;
      if ((flags & flag_compressed) == 0) look_into_cubin(at + header_size, payload_size, target);
    }
    return header_size + payload_size;
  }

  void look_into_cubin(uint64_t at, uint64_t size, GpuTarget& target) {
    constexpr uint32_t toolkit_attempts = 4;
    const bool is_small = size <= small_cubin;
    if (!is_small && (toolkit_ || cubins_read_ >= toolkit_attempts)) return;
    ++cubins_read_;
    const std::string cubin = read(at, std::min(size, small_cubin));
    if (!toolkit_) toolkit_ = toolkit_of_cubin(cubin);
    if (is_small && is_elf(cubin) && contains(cubin, ".shstrtab") && !contains(cubin, ".text.")) {
      ++target.empty;
      ++container_.empty_cubins;
    }
  }

  std::string read(uint64_t at, size_t size) {
    return ++reads_ <= read_limit ? file_.read_at(at, size) : std::string();
  }

  const Reader& file_;
  Container container_;
  uint64_t reads_ = 0;
  uint32_t cubins_read_ = 0;
  std::map<std::tuple<bool, uint32_t, std::string_view>, GpuTarget> targets_;
  std::optional<Version> toolkit_;
  bool has_other_kinds_ = false;
};

}  // namespace

bool is_fatbin(std::string_view bytes) { return read_u32(bytes, 0) == container_magic; }

std::optional<ElfSection> fatbin_section(const ElfFile& elf) {
  const auto linked = elf.section(".nv_fatbin");
  return linked ? linked : elf.section("__nv_relfatbin");
}

GpuCode read_fatbins(const Reader& file, ElfSection extent) { return Walker(file).walk(extent); }

std::optional<GpuCode> read_cubin(const ElfFile& elf) {
  constexpr ElfTarget cuda{true, 190};
  constexpr uint32_t old_flag_exact_target = 0x800;
  if (elf.target() != cuda) return std::nullopt;
  const uint32_t flags = read_u32(elf.bytes(), 48);
  const bool is_old = read_u8(elf.bytes(), 8) <= last_old_cubin_abi;
  std::string name = "sm_" + std::to_string((is_old ? flags : flags >> 8U) & 0xFFU);
  // The newer header has no dependable flag for the suffix, but a note has the compiler's options.
  const ElfSection extent = elf.section(".note.nv.tkinfo").value_or(ElfSection());
  const std::string_view note =
      slice(elf.bytes(), extent.offset, std::min(extent.size, small_cubin));
  if (is_old && (flags & old_flag_exact_target) != 0) name += 'a';
  for (const char* suffix : {"a", "f"}) {
    if (contains(note, "-arch " + name + suffix)) name += suffix;
  }
  return GpuCode{.targets = {{.name = name, .count = 1}},
                 .toolkit = is_old ? toolkit_of_cubin(slice(elf.bytes(), 0, small_cubin))
                                   : toolkit_in_note(note)};
}

}  // namespace accelup
