#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "host/sockets.hpp"

namespace accelup::metrics {

struct Content {
  std::string_view type;
  std::shared_ptr<const std::string> body;  ///< Null if nothing has that path.
};
using Site = std::function<Content(std::string_view path)>;

/// Answers GET and HEAD for ever, on this thread. No client can hold up another, or make it keep
/// more than a request's limit.
[[noreturn]] void serve_http(const Socket& listener, const Site& site);

}  // namespace accelup::metrics
