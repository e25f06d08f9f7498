#include "binary/kernel_module.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "binary/decompress.hpp"

namespace accelup {
namespace {

constexpr std::string_view signature_marker = "~Module signature appended~\n";
constexpr size_t tail_size = 8192;

/// Finds `version=` in `.modinfo`, but not `srcversion=` and its like.
std::optional<Version> version_in(std::string_view bytes) {
  constexpr std::string_view key = "version=";
  for (auto rest = after_in_binary(bytes, key); !rest.empty(); rest = after_in_binary(rest, key)) {
    const size_t start = bytes.size() - rest.size() - key.size();
    auto version = Version::parse_leading(rest);
    // One that touches the end of a block may go on in the next, where it is found again.
    if ((start == 0 || !is_name_character(bytes[start - 1])) && version && version->size() >= 2 &&
        version->major_number() >= 100 && rest.size() > version->text().size() &&
        rest[version->text().size()] != '.') {
      return version;
    }
  }
  return std::nullopt;
}

/// The signature is PKCS #7, followed by twelve bytes that end with its length, and the marker.
std::optional<std::string> signer_in(std::string_view tail) {
  constexpr size_t trailer_size = 12 + signature_marker.size();
  if (tail.size() < trailer_size) return std::nullopt;
  tail.remove_suffix(signature_marker.size());
  const size_t length =
      size_t{read_u8(tail, tail.size() - 2)} << 8U | read_u8(tail, tail.size() - 1);
  const std::string_view signature = tail.substr(tail.size() - std::min(tail.size(), length + 12));
  const std::string_view name =
      after(signature, "\x06\x03\x55\x04\x03");  // The id of "common name".
  if (name.size() < 3) return std::nullopt;
  return std::string(slice(name, 2, read_u8(name, 1)));
}

}  // namespace

std::optional<KernelModuleInfo> read_kernel_module(std::string_view bytes) {
  KernelModuleInfo info;
  std::string window;
  const bool is_whole = decompress(bytes, uint64_t{1} << 30U, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), tail_size));
    window += block;
    if (!info.version) info.version = version_in(window);
  });
  if (!is_whole) return std::nullopt;
  info.is_signed = window.ends_with(signature_marker);
  if (info.is_signed) info.signer = signer_in(window);
  return info;
}

}  // namespace accelup
