#include "host/hash.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/text.hpp"
#include "host/system.hpp"
#include "host/windows/win32.hpp"
// After windows.h.
#include <bcrypt.h>

namespace accelup {
namespace {

using Digest = std::array<unsigned char, 32>;

/// A digest that is silently wrong would be worse than none.
void check(NTSTATUS status) {
  if (status < 0) throw std::runtime_error("BCrypt " + std::to_string(status));
}

BCRYPT_ALG_HANDLE algorithm() {
  static BCRYPT_ALG_HANDLE opened = [] {
    BCRYPT_ALG_HANDLE handle = nullptr;
    check(::BCryptOpenAlgorithmProvider(&handle, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    return handle;
  }();
  return opened;
}

class Hash {
 public:
  Hash() { check(::BCryptCreateHash(algorithm(), &handle_, nullptr, 0, nullptr, 0, 0)); }
  Hash(const Hash& other) { check(::BCryptDuplicateHash(other.handle_, &handle_, nullptr, 0, 0)); }
  Hash& operator=(const Hash&) = delete;
  ~Hash() { ::BCryptDestroyHash(handle_); }

  void add(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = static_cast<ULONG>(std::min<size_t>(bytes.size(), MAXLONG));
      check(::BCryptHashData(handle_, reinterpret_cast<PUCHAR>(const_cast<char*>(bytes.data())),
                             size, 0));
      bytes.remove_prefix(size);
    }
  }

  Digest finish() && {
    Digest digest{};
    check(::BCryptFinishHash(handle_, digest.data(), digest.size(), 0));
    return digest;
  }

 private:
  BCRYPT_HASH_HANDLE handle_ = nullptr;
};

}  // namespace

struct Sha256::State {
  Hash hash;
};

Sha256::Sha256() : state_(std::make_unique<State>()) {}
Sha256::~Sha256() = default;

void Sha256::reset() { state_ = std::make_unique<State>(); }
void Sha256::add(std::string_view bytes) { state_->hash.add(bytes); }

std::string Sha256::hex() const {
  const auto digest = Hash(state_->hash).finish();
  return in_hex(std::string(digest.begin(), digest.end()));
}

std::string sha256(std::string_view bytes) {
  Hash hash;
  hash.add(bytes);
  const Digest digest = std::move(hash).finish();
  return {digest.begin(), digest.end()};
}

}  // namespace accelup
