#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace accelup {

/// Dotted numbers and an optional tail, such as `570.124.06` or `2.11.0+cu130`.
/// The spelling is kept. Order and equality look at the numbers alone, padded with zeros.
class Version {
 public:
  Version() = default;
  Version(std::initializer_list<uint32_t> numbers);

  /// Reads a whole text, which must start with a digit.
  static std::optional<Version> parse(std::string_view text);
  /// Reads the dotted numbers that a text starts with, and ignores the rest.
  static std::optional<Version> parse_leading(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] size_t size() const { return numbers_.size(); }
  [[nodiscard]] uint32_t at(size_t index) const { return index < size() ? numbers_[index] : 0; }
  // Not `major` and `minor`, which old glibc headers define as macros.
  [[nodiscard]] uint32_t major_number() const { return at(0); }
  [[nodiscard]] uint32_t minor_number() const { return at(1); }
  /// What follows the numbers: `rc1`, `.dev20260101+cu130`.
  [[nodiscard]] std::string_view tail() const { return std::string_view(text_).substr(tail_at_); }
  /// What follows a plus sign: `cu130`.
  [[nodiscard]] std::string_view local() const;

  /// The first `count` numbers.
  [[nodiscard]] Version first(size_t count) const;
  /// Whether the numbers that both have are equal: 9.19 agrees with 9.19.0.56.
  [[nodiscard]] bool agrees_with(const Version& other) const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return (*this <=> other) == 0; }

 private:
  void spell();

  std::vector<uint32_t> numbers_;
  std::string text_;
  size_t tail_at_ = 0;
};

/// Whether a version meets a Python specifier set such as `>=9.8,<10` or `==2.6.*`.
/// A pre-release counts as its release unless the specifier names one, and a clause that cannot be
/// read is met: neither is evidence of a fault.
bool satisfies(const Version& version, std::string_view specifiers);

/// The lowest version that a specifier set allows, if it sets one.
std::optional<Version> lower_bound_of(std::string_view specifiers);

}  // namespace accelup
