#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Reading untrusted binary data. Nothing here leaves its view: what lies outside reads as empty.
namespace accelup {

static_assert(std::endian::native == std::endian::little,
              "the readers assume a little-endian host");

inline bool fits(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

/// As much of the range as exists.
inline std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size = UINT64_MAX) {
  return offset <= bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

template <class Integer>
Integer read_integer(std::string_view bytes, uint64_t offset) {
  Integer value = 0;
  if (fits(bytes, offset, sizeof value)) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

inline uint8_t read_u8(std::string_view bytes, uint64_t at) {
  return read_integer<uint8_t>(bytes, at);
}
inline uint16_t read_u16(std::string_view bytes, uint64_t at) {
  return read_integer<uint16_t>(bytes, at);
}
inline uint32_t read_u32(std::string_view bytes, uint64_t at) {
  return read_integer<uint32_t>(bytes, at);
}
inline uint64_t read_u64(std::string_view bytes, uint64_t at) {
  return read_integer<uint64_t>(bytes, at);
}

/// The zero-terminated string at an offset, cut at 64 KiB.
inline std::string_view read_string(std::string_view bytes, uint64_t offset) {
  const std::string_view rest = slice(bytes, offset, uint64_t{1} << 16U);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace accelup
