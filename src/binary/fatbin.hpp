#pragma once

#include <optional>
#include <string_view>

#include "base/loading.hpp"
#include "binary/elf.hpp"
#include "host/file_system.hpp"

namespace accelup {

bool is_fatbin(std::string_view bytes);
std::optional<ElfSection> fatbin_section(const ElfFile& elf);

/// Lists the targets in a run of fatbin containers from their headers, which are never compressed.
/// On damage it keeps what it read before. The layout is in docs/gpu-code.md.
GpuCode read_fatbins(const Reader& file, ElfSection extent);

/// The one target of a bare cubin, as `nvcc -cubin` writes it. Nothing for any other ELF file.
std::optional<GpuCode> read_cubin(const ElfFile& elf);

}  // namespace accelup
