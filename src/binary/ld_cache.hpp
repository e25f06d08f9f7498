#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace accelup {

/// One line of `ldconfig -p`. The views point into the cache's bytes.
struct CacheEntry {
  std::string_view name;
  std::string_view path;
  uint32_t flags = 0;         ///< The C library and processor that it is for.
  uint64_t capabilities = 0;  ///< The legacy hardware capabilities that it needs.
  std::string_view level;     ///< Its `glibc-hwcaps` folder, if it is in one.
};

/// Reads `/etc/ld.so.cache` in the old format, the new one, or both together.
Result<std::vector<CacheEntry>, Message> parse_ld_cache(std::string_view bytes);

}  // namespace accelup
