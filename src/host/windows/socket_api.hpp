#pragma once

#include "host/windows/win32.hpp"
// After windows.h, which win32.hpp trims.
#include <winsock2.h>
#include <ws2tcpip.h>

#include <span>
#include <string>

// Where Winsock differs from POSIX. None of its sockets blocks.
namespace accelup::socket_api {

using Handle = SOCKET;
using Length = int;
inline constexpr Handle no_handle = INVALID_SOCKET;
inline constexpr int send_flags = 0;
inline constexpr int sending_side = SD_SEND;
/// Without it, another program could take over the port.
inline constexpr int binding_option = SO_EXCLUSIVEADDRUSE;

inline void start() {
  WSADATA unused;
  ::WSAStartup(MAKEWORD(2, 2), &unused);
}
inline Handle without_blocking(Handle socket) {
  u_long yes = 1;
  if (socket != no_handle) ::ioctlsocket(socket, static_cast<long>(FIONBIO), &yes);
  return socket;
}
inline Handle open(int family) { return without_blocking(::socket(family, SOCK_STREAM, 0)); }
inline Handle accept(Handle listener) {
  return without_blocking(::accept(listener, nullptr, nullptr));
}
inline void close(Handle socket) { ::closesocket(socket); }
inline void wait(std::span<pollfd> sockets, int milliseconds) {
  ::WSAPoll(sockets.data(), static_cast<ULONG>(sockets.size()), milliseconds);
}
inline bool must_wait() { return ::WSAGetLastError() == WSAEWOULDBLOCK; }
inline std::string lookup_error(int code) { return win32::reason_for(static_cast<DWORD>(code)); }
inline std::string last_error() { return lookup_error(::WSAGetLastError()); }

}  // namespace accelup::socket_api
