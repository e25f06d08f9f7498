#pragma once

#include <string>
#include <string_view>

namespace accelup {

bool is_utf8(std::string_view bytes);

/// Removes a byte-order mark and turns UTF-16, marked or not, into UTF-8. Other bytes stay as they
/// are, because a path in a file must still match the bytes on disk.
std::string decode_text(std::string bytes);

/// Makes any bytes valid UTF-8, reversibly: a stray byte 0xNN becomes U+EFNN, a private-use
/// character. A real U+EF80 to U+EFFF is escaped byte by byte, so nothing is ambiguous.
std::string escape_stray_bytes(std::string_view bytes);
std::string restore_stray_bytes(std::string_view text);

/// Spells control characters and stray bytes as `\xNN`, so that a file's name cannot drive a
/// terminal or break a line.
std::string printable(std::string_view bytes);

}  // namespace accelup
