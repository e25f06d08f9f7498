#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/loading.hpp"
#include "binary/binaries.hpp"
#include "binary/system_loader.hpp"
#include "host/host.hpp"

namespace accelup {

/// One entry of an RPATH, a RUNPATH or `LD_LIBRARY_PATH`.
struct SearchEntry {
  std::string written;
  std::string folder;  ///< Absolute, with `$ORIGIN` and the like replaced.
  uint32_t position = 0;
};
using SearchPath = std::vector<SearchEntry>;

/// The lists that apply to one request, in the loader's order.
struct SearchOrder {
  std::vector<const SearchPath*> rpaths;
  const SearchPath* library_path = nullptr;
  const SearchPath* runpath = nullptr;
  bool skips_default_folders = false;
};

/// A file that a search reached.
struct Hit {
  std::string opened_as;  ///< The loader's own spelling, from which it takes `$ORIGIN`.
  const Binary* binary = nullptr;
  Candidate candidate;
};

struct SearchOutcome {
  std::vector<Hit> hits;  ///< The first is what the loader takes; the rest it hides.
  std::vector<std::string> passed_over;
  std::optional<Message> damage;  ///< The search ended at a file that cannot be loaded.
};

/// Finds files for names as glibc's loader does. It keeps no state, so processes share one.
class LibrarySearch {
 public:
  LibrarySearch(const Host& host, Binaries& binaries, ElfTarget target, std::string loader_path)
      : host_(host), binaries_(binaries), loader_(host, binaries, target, std::move(loader_path)) {}

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] Binaries& binaries() const { return binaries_; }
  [[nodiscard]] const SystemLoader& loader() const { return loader_; }

  /// Replaces `$ORIGIN`, `$LIB` and `$PLATFORM`, with or without braces.
  [[nodiscard]] std::string expand(std::string_view text, std::string_view origin) const;
  [[nodiscard]] SearchPath parse(std::string_view list, std::string_view separators,
                                 std::string_view origin) const;

  /// Stops at the first file, unless the copies behind it are wanted too.
  [[nodiscard]] SearchOutcome find(const std::string& name, const SearchOrder& order,
                                   bool wants_hidden) const;
  /// For a name with a slash, which is not searched for.
  [[nodiscard]] SearchOutcome find_at(const std::string& path) const;

  [[nodiscard]] LibraryFile describe_file(const std::string& path, const Binary& binary) const;

 private:
  class Attempt;

  /// A path as users should see it, with no `..`.
  [[nodiscard]] std::string plain_path(const std::string& path) const;

  const Host& host_;
  Binaries& binaries_;
  SystemLoader loader_;
};

}  // namespace accelup
