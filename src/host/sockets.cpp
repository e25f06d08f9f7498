#include "host/sockets.hpp"

#include <array>
#include <memory>

#include "base/text.hpp"

#ifdef _WIN32
#include "host/windows/socket_api.hpp"
#else
#include "host/linux/socket_api.hpp"
#endif

namespace accelup {
namespace {

socket_api::Handle native(intptr_t handle) { return static_cast<socket_api::Handle>(handle); }

void set_option(socket_api::Handle socket, int level, int option, int value) {
  ::setsockopt(socket, level, option, reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

Result<Socket, std::string> Socket::listen(const std::string& host, uint16_t port) {
  socket_api::start();
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
    return socket_api::lookup_error(code);
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(
      found, [](addrinfo* list) { ::freeaddrinfo(list); });
  const socket_api::Handle handle = socket_api::open(found->ai_family);
  if (handle == socket_api::no_handle) return socket_api::last_error();
  Socket socket(static_cast<intptr_t>(handle));
  set_option(handle, SOL_SOCKET, socket_api::binding_option, 1);
  if (found->ai_family == AF_INET6) set_option(handle, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (::bind(handle, found->ai_addr, static_cast<socklen_t>(found->ai_addrlen)) != 0 ||
      ::listen(handle, SOMAXCONN) != 0) {
    return socket_api::last_error();
  }
  return socket;
}

Socket::~Socket() {
  if (handle_ != -1) socket_api::close(native(handle_));
}

std::string Socket::address() const {
  sockaddr_storage storage{};
  auto* own = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, 128> host{};
  std::array<char, 8> port{};
  ::getsockname(native(handle_), own, &size);
  ::getnameinfo(own, size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string name = host.data();
  return (contains(name, ":") ? "[" + name + "]" : name) + ":" + port.data();
}

std::optional<Socket> Socket::accept() const {
  const socket_api::Handle peer = socket_api::accept(native(handle_));
  if (peer == socket_api::no_handle) return std::nullopt;
  set_option(peer, IPPROTO_TCP, TCP_NODELAY, 1);
  return Socket(static_cast<intptr_t>(peer));
}

bool Socket::receive(std::string& bytes) const {
  std::array<char, 4096> block{};
  const auto count = ::recv(native(handle_), block.data(), block.size(), 0);
  if (count <= 0) return count < 0 && socket_api::must_wait();
  bytes.append(block.data(), static_cast<size_t>(count));
  return true;
}

std::optional<size_t> Socket::send(std::string_view bytes) const {
  const auto count = ::send(native(handle_), bytes.data(),
                            static_cast<socket_api::Length>(bytes.size()), socket_api::send_flags);
  if (count >= 0) return static_cast<size_t>(count);
  return socket_api::must_wait() ? std::optional<size_t>(0) : std::nullopt;
}

void Socket::stop_sending() const { ::shutdown(native(handle_), socket_api::sending_side); }

void Socket::wait(std::vector<Interest>& interests, std::chrono::milliseconds patience) {
  std::vector<pollfd> polled;
  polled.reserve(interests.size());
  for (const Interest& interest : interests) {
    polled.push_back({native(interest.socket->handle_),
                      static_cast<short>(interest.is_for_sending ? POLLOUT : POLLIN), 0});
  }
  socket_api::wait(polled, static_cast<int>(patience.count()));
  for (size_t index = 0; index < polled.size(); ++index)
    interests[index].is_ready = polled[index].revents != 0;
}

}  // namespace accelup
