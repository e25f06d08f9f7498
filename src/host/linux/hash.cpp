#include "host/hash.hpp"

// EVP would read the system's openssl.cnf and load its providers. These functions use the same
// processor instructions and need no start-up.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

#include "base/text.hpp"
#include "host/system.hpp"

namespace accelup {

struct Sha256::State {
  SHA256_CTX context;
};

Sha256::Sha256() : state_(std::make_unique<State>()) { reset(); }
Sha256::~Sha256() = default;

void Sha256::reset() { SHA256_Init(&state_->context); }

void Sha256::add(std::string_view bytes) {
  SHA256_Update(&state_->context, bytes.data(), bytes.size());
}

std::string Sha256::hex() const {
  SHA256_CTX copy = state_->context;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &copy);
  return in_hex(std::string(digest.begin(), digest.end()));
}

std::string sha256(std::string_view bytes) {
  SHA256_CTX context{};
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &context);
  return {digest.begin(), digest.end()};
}

}  // namespace accelup
