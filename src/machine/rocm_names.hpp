#pragma once

#include <string_view>

#include "base/loading.hpp"
#include "base/text.hpp"

namespace accelup {

/// Whether a file's name is that of one of ROCm's libraries.
inline bool is_rocm_library(std::string_view name) {
  return starts_with_any(
             name, {"libamdhip64.", "libamd_comgr.", "libamd_smi.", "libhsa-", "libhip", "libroc",
                    "librccl.", "libMIOpen.", "libmigraphx", "libaotriton"}) &&
         !name.starts_with("librocks");
}

inline bool is_amd_target(const GpuTarget& target) {
  return starts_with_any(target.name, {"gfx", "amdgcn"});
}

inline bool is_for_amd(const GpuCode& code) {
  return !code.targets.empty() && is_amd_target(code.targets.front());
}

}  // namespace accelup
