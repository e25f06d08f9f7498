#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/version.hpp"

namespace accelup {

struct KernelModuleInfo {
  std::optional<Version> version;
  bool is_signed = false;
  std::optional<std::string> signer;  ///< The common name of the key's issuer.
};

/// What `modinfo` would say of a module, plain or compressed with zstd, xz or gzip.
/// Nothing if it does not decompress, or unpacks to more than 1 GiB.
std::optional<KernelModuleInfo> read_kernel_module(std::string_view bytes);

}  // namespace accelup
