#pragma once

#include <optional>
#include <utility>

#include "base/message.hpp"

namespace accelup {

/// Something about a machine that is known, known to be absent, or unknown for a stated reason.
template <class T>
class Fact {
 public:
  Fact() : reason_(msg("unknown.not_recorded")) {}
  Fact(T value) : value_(std::move(value)) {}

  static Fact absent() { return Fact(std::nullopt, std::nullopt); }
  static Fact unknown(Message reason) { return Fact(std::nullopt, std::move(reason)); }
  static Fact known_or_absent(std::optional<T> value) {
    return Fact(std::move(value), std::nullopt);
  }

  [[nodiscard]] bool is_known() const { return value_.has_value(); }
  [[nodiscard]] bool is_absent() const { return !value_ && !reason_; }
  [[nodiscard]] bool is_unknown() const { return reason_.has_value(); }
  [[nodiscard]] bool is(const T& expected) const { return value_ == expected; }

  const T& operator*() const { return value_.value(); }
  const T* operator->() const { return &value_.value(); }
  [[nodiscard]] const std::optional<T>& value() const { return value_; }
  [[nodiscard]] const Message& reason() const { return reason_.value(); }

 private:
  Fact(std::optional<T> value, std::optional<Message> reason)
      : value_(std::move(value)), reason_(std::move(reason)) {}

  std::optional<T> value_;
  std::optional<Message> reason_;
};

}  // namespace accelup
