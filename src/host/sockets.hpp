#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace accelup {

/// A TCP socket on which no call waits.
class Socket {
 public:
  /// Port 0 is any free one. The error is the system's reason.
  static Result<Socket, std::string> listen(const std::string& host, uint16_t port);

  Socket(Socket&& other) noexcept : handle_(std::exchange(other.handle_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Socket();

  /// `127.0.0.1:80` or `[::1]:80`.
  [[nodiscard]] std::string address() const;
  [[nodiscard]] std::optional<Socket> accept() const;
  /// Adds a few kilobytes at most. False once the peer has gone.
  [[nodiscard]] bool receive(std::string& bytes) const;
  /// How much was taken. Nothing once the peer has gone.
  [[nodiscard]] std::optional<size_t> send(std::string_view bytes) const;
  void stop_sending() const;

  struct Interest {
    const Socket* socket = nullptr;
    bool is_for_sending = false;
    bool is_ready = false;
  };
  static void wait(std::vector<Interest>& interests, std::chrono::milliseconds patience);

 private:
  explicit Socket(intptr_t handle) : handle_(handle) {}

  intptr_t handle_;
};

}  // namespace accelup
