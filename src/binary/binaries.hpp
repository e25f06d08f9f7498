#pragma once

#include <optional>
#include <string>

#include "base/memo.hpp"
#include "binary/elf.hpp"
#include "host/file_system.hpp"

namespace accelup {

/// The outcome of opening a path as an ELF file.
struct Binary {
  FileInfo info;
  std::optional<IoError> io_error;
  std::optional<ElfTarget> target;  ///< Known even for a file that is damaged further in.
  std::optional<ElfFile> elf;
  Message damage;  ///< Why there is no `elf`, naming the file.
};

/// Opens each binary once, for any number of threads. What it returns lives as long as it does.
class Binaries {
 public:
  explicit Binaries(const FileSystem& files) : files_(files) {}

  [[nodiscard]] const FileSystem& files() const { return files_; }
  const Binary& open(const std::string& path);
  /// Null unless it is a sound ELF file.
  const ElfFile* elf(const std::string& path);

 private:
  const FileSystem& files_;
  Memo<Binary> opened_;
};

}  // namespace accelup
