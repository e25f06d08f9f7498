#pragma once

#include <optional>
#include <utility>
#include <variant>

#include "base/message.hpp"

namespace accelup {

/// Why a job could not be done, and what the user can try.
struct Error {
  Message message;
  std::optional<Message> hint = std::nullopt;
};

/// A value or the reason that there is none (`std::expected` arrives in C++23).
template <class T, class E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() { return std::get<0>(state_); }
  const T& operator*() const { return std::get<0>(state_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  [[nodiscard]] const E& error() const { return std::get<1>(state_); }

  [[nodiscard]] T value_or(T fallback) && {
    return *this ? std::move(**this) : std::move(fallback);
  }

 private:
  std::variant<T, E> state_;
};

}  // namespace accelup
