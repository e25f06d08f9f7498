#pragma once

#include <span>
#include <string_view>

namespace accelup {

struct EmbeddedFile {
  std::string_view name;  ///< Its path under `data/`.
  std::string_view text;
};

/// Defined in a file that `cmake/embed.cmake` generates.
std::span<const EmbeddedFile> embedded_files();

/// Throws for a name that is not there, which is a programming error.
std::string_view embedded_text(std::string_view name);

}  // namespace accelup
