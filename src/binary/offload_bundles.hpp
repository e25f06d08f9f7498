#pragma once

#include <optional>
#include <string_view>

#include "base/loading.hpp"
#include "binary/elf.hpp"

namespace accelup {

bool is_offload_bundle(std::string_view bytes);

/// Lists the AMD targets in a run of Clang's offload bundles. On damage it keeps what it read
/// before. The layout is in docs/gpu-code.md.
GpuCode read_offload_bundles(const Reader& file, ElfSection extent);

}  // namespace accelup
