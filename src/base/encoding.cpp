#include "base/encoding.hpp"

#include <algorithm>
#include <cstdint>

namespace accelup {
namespace {

constexpr char32_t stray_base = 0xEF00;

struct Character {
  char32_t code = 0;
  size_t length = 0;  ///< Zero where the bytes are not UTF-8.
};

Character first_character(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return {};
  const size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (bytes.size() < length) return {};
  char32_t code = lead & (0xFFU >> (length + 1));
  for (const char byte : bytes.substr(1, length - 1)) {
    if ((static_cast<uint8_t>(byte) & 0xC0U) != 0x80) return {};
    code = code << 6U | (static_cast<uint8_t>(byte) & 0x3FU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
  return {code, length};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned trailing = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned left = trailing; left-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
  }
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) {
    const char32_t first = static_cast<uint8_t>(bytes[at]);
    const char32_t second = static_cast<uint8_t>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  // Written in place, since a log may be large. Two bytes never become more than three.
  std::string text(bytes.size() / 2 * 3, '\0');
  char* end = text.data();
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code < 0x80) {
      *end++ = static_cast<char>(code);
      continue;
    }
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
    }
    std::string character;
    append_utf8(character, code);
    end = std::copy(character.begin(), character.end(), end);
  }
  text.resize(static_cast<size_t>(end - text.data()));
  return text;
}

bool is_escape(char32_t code) { return code >= stray_base + 0x80 && code <= stray_base + 0xFF; }

/// Calls `visit(character, its bytes)` along a text, with one byte for each that is stray.
template <class Visit>
void for_each_character(std::string_view bytes, Visit visit) {
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    const size_t length = character.length == 0 ? 1 : character.length;
    visit(character, bytes.substr(0, length));
    bytes.remove_prefix(length);
  }
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size();) {
    const size_t length =
        static_cast<uint8_t>(bytes[at]) < 0x80 ? 1 : first_character(bytes.substr(at)).length;
    if (length == 0) return false;
    at += length;
  }
  return true;
}

std::string decode_text(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(std::string_view(bytes).substr(2), false);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(std::string_view(bytes).substr(2), true);
  const auto is_zero = [&](size_t at) { return bytes[at] == '\0'; };
  if (bytes.size() >= 4 && is_zero(0) == is_zero(2) && is_zero(1) == is_zero(3) &&
      is_zero(0) != is_zero(1)) {
    return from_utf16(bytes, is_zero(0));
  }
  return bytes;
}

std::string escape_stray_bytes(std::string_view bytes) {
  std::string text;
  for_each_character(bytes, [&](Character character, std::string_view spelling) {
    if (character.length != 0 && !is_escape(character.code)) {
      text += spelling;
      return;
    }
    for (const char byte : spelling) append_utf8(text, stray_base + static_cast<uint8_t>(byte));
  });
  return text;
}

std::string restore_stray_bytes(std::string_view text) {
  if (text.find('\xEE') == std::string_view::npos) return std::string(text);
  std::string bytes;
  for_each_character(text, [&](Character character, std::string_view spelling) {
    if (is_escape(character.code)) {
      bytes += static_cast<char>(character.code - stray_base);
    } else {
      bytes += spelling;
    }
  });
  return bytes;
}

std::string printable(std::string_view bytes) {
  static constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for_each_character(bytes, [&](Character character, std::string_view spelling) {
    if (character.code >= 0x20 && (character.code < 0x7F || character.code > 0x9F)) {
      text += spelling;
      return;
    }
    for (const char byte : spelling) {
      const auto value = static_cast<uint8_t>(byte);
      text.append("\\x").append(1, digits[value >> 4U]).append(1, digits[value & 0xFU]);
    }
  });
  return text;
}

}  // namespace accelup
