#pragma once

#include <optional>
#include <string>

#include "base/loading.hpp"
#include "host/file_system.hpp"

namespace accelup {

/// The targets that the rocBLAS in a folder of libraries has kernel files for. Nothing if it has no
/// such files.
std::optional<GpuCode> read_rocblas_code(const FileSystem& files, const std::string& folder);

}  // namespace accelup
