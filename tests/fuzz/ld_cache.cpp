#include "binary/ld_cache.hpp"

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace accelup;
  const std::string_view bytes = fuzz::view_of(data, size);
  const auto entries = parse_ld_cache(bytes);
  if (!entries) return 0;
  fuzz::require(entries->size() <= size);
  for (const CacheEntry& entry : *entries) {
    for (const std::string_view text : {entry.name, entry.path, entry.level}) {
      fuzz::require_inside(text, bytes);
    }
  }
  return 0;
}
