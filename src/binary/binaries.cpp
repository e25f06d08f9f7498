#include "binary/binaries.hpp"

namespace accelup {
namespace {

Binary unreadable(IoError error, const std::string& path) {
  Binary binary;
  binary.io_error = error;
  binary.damage = describe(error, path);
  return binary;
}

Binary read_binary(const FileSystem& files, const std::string& path) {
  const auto info = files.stat(path);
  if (!info) return unreadable(info.error(), path);
  auto mapped = files.map(path);
  if (!mapped) return unreadable(mapped.error(), path);
  Binary binary;
  binary.info = *info;
  binary.target = elf_target_of(mapped->bytes);
  auto elf = ElfFile::parse(std::move(*mapped));
  if (elf) {
    binary.elf = std::move(*elf);
  } else {
    binary.damage = msg("elf.unusable", {{"path", path}}).because(elf.error());
  }
  return binary;
}

}  // namespace

const Binary& Binaries::open(const std::string& path) {
  return opened_.get(path, [&] { return read_binary(files_, path); });
}

const ElfFile* Binaries::elf(const std::string& path) {
  const Binary& binary = open(path);
  return binary.elf ? &*binary.elf : nullptr;
}

}  // namespace accelup
