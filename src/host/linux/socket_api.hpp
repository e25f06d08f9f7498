#pragma once

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cerrno>
#include <span>
#include <string>
#include <system_error>

// Where this system's sockets differ from Windows'. None of them blocks, and no child gets one.
namespace accelup::socket_api {

using Handle = int;
using Length = size_t;
inline constexpr Handle no_handle = -1;
inline constexpr int send_flags = MSG_NOSIGNAL;
inline constexpr int sending_side = SHUT_WR;
/// Lets a restarted server take its port at once.
inline constexpr int binding_option = SO_REUSEADDR;

inline void start() {}
inline Handle open(int family) {
  return ::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}
inline Handle accept(Handle listener) {
  return ::accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
}
inline void close(Handle socket) { ::close(socket); }
inline void wait(std::span<pollfd> sockets, int milliseconds) {
  ::poll(sockets.data(), sockets.size(), milliseconds);
}
inline bool must_wait() { return errno == EAGAIN || errno == EINTR; }
inline std::string last_error() { return std::generic_category().message(errno); }
inline std::string lookup_error(int code) { return ::gai_strerror(code); }

}  // namespace accelup::socket_api
