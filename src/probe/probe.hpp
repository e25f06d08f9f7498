#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/memo.hpp"
#include "binary/library_search.hpp"
#include "host/host.hpp"

namespace accelup {

/// What the probes of one run share: the host, and all that was already read from it.
/// Safe from several threads.
class Probe {
 public:
  explicit Probe(Host host);

  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] const FileSystem& files() const { return *host_.files; }
  Binaries& binaries() { return binaries_; }
  [[nodiscard]] const std::string& architecture() const { return architecture_; }

  /// The loader that a program would get, or the machine's own for any other path.
  const LibrarySearch& search_for(const std::string& program);
  const SystemLoader& native_loader() { return search_for("").loader(); }

  /// A one-line file, as in `/sys`. Empty if it cannot be read.
  [[nodiscard]] std::string line(const std::string& path) const;
  /// Whether `/proc`, `/sys` or `/dev` shows a running system.
  [[nodiscard]] bool is_populated(const std::string& folder) const;
  /// The names in a folder that matters: if it exists and cannot be read, the report says so.
  std::vector<std::string> list_or_note(const std::string& folder);
  /// Likewise for a text file.
  std::string text_or_note(const std::string& path, size_t limit = FileSystem::text_limit);
  void note_unreadable(Message what);
  [[nodiscard]] std::vector<Message> unreadable() const;

 private:
  Host host_;
  Binaries binaries_;
  std::string architecture_;
  Memo<std::unique_ptr<LibrarySearch>> searches_;
  mutable std::mutex mutex_;
  std::vector<Message> unreadable_;
};

}  // namespace accelup
