#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/loading.hpp"
#include "binary/binaries.hpp"
#include "host/host.hpp"

namespace accelup {

/// One folder of a search for DLLs.
struct DllPlace {
  std::string folder;
  Via via = Via::path;
  uint32_t position = 0;  ///< In `PATH`, from 1.
};

struct DllOutcome {
  /// The first is what Windows takes; the rest it hides.
  std::vector<Candidate> hits;
  std::vector<std::string> passed_over;
  std::optional<Message> damage;  ///< The search ended at a file that cannot be loaded.
};

/// Finds the files for DLLs' names, for the programs of one processor.
class DllSearch {
 public:
  DllSearch(const Host& host, Binaries& binaries, uint16_t machine);

  [[nodiscard]] const Host& host() const { return *host_; }
  [[nodiscard]] Binaries& binaries() const { return *binaries_; }
  [[nodiscard]] const std::string& system_folder() const { return system_folder_; }
  /// False on Linux, and for a processor that this Windows has no DLLs for. What is usually in the
  /// system folder is then taken to be there.
  [[nodiscard]] bool sees_system() const { return sees_system_; }
  /// What follows the program's folder in the standard order.
  [[nodiscard]] std::vector<DllPlace> standard_places(bool has_working_folder) const;

  /// `name` is in lower case. Stops at the first file, unless the copies behind it are wanted too.
  [[nodiscard]] DllOutcome find(const std::string& name, const std::vector<DllPlace>& places,
                                bool wants_hidden) const;
  [[nodiscard]] DllOutcome find_at(const std::string& path) const;
  [[nodiscard]] LibraryFile describe_file(const std::string& path) const;

 private:
  void try_place(const std::string& name, const DllPlace& place, DllOutcome& outcome) const;
  [[nodiscard]] Candidate assumed(const std::string& name) const;

  const Host* host_;
  Binaries* binaries_;
  uint16_t machine_;
  std::string windows_folder_;
  std::string system_folder_;
  bool sees_system_ = false;
  std::vector<std::string> known_dlls_;
};

}  // namespace accelup
