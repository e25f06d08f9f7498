#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "host/host.hpp"
#include "machine/snapshot.hpp"

namespace accelup {

/// Follows the assignments in start-up files of sh, csh and fish, and the files that they source.
/// Conditions are ignored: a line counts if it could have run.
class ShellReader {
 public:
  ShellReader(const Host& host, const std::string& home, std::vector<std::string> watched);

  void read_file(const std::string& file);
  /// Each entry that a line adds to a watched variable, in the order read.
  [[nodiscard]] const std::vector<Origin>& origins() const { return origins_; }

 private:
  void read_command(std::vector<std::string_view> words, const Origin& place);
  void assign(std::string_view name, const std::vector<std::string_view>& values,
              const Origin& place);
  [[nodiscard]] std::string expand(std::string_view word, std::string_view own_name,
                                   int depth = 0) const;

  const Host& host_;
  std::vector<std::string> watched_;
  Variables known_;
  std::set<std::string> read_;
  std::vector<Origin> origins_;
};

}  // namespace accelup
