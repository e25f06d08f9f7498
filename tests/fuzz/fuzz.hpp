#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string_view>

// What the fuzzers share.
namespace accelup::fuzz {

inline std::string_view view_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// The sanitizers see a stray view only when it is read, and the readers hand out views unread.
inline void require_inside(std::string_view part, std::string_view whole) {
  constexpr std::less_equal<const char*> in_order;
  require(part.empty() || (in_order(whole.data(), part.data()) &&
                           in_order(part.data() + part.size(), whole.data() + whole.size())));
}

}  // namespace accelup::fuzz
