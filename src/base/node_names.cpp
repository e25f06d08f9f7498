#include "base/node_names.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace accelup {
namespace {

using Names = std::vector<std::string>;
constexpr std::string_view digits = "0123456789";
constexpr size_t longest_name = 1024;

std::string padded_number(uint64_t number, size_t width) {
  const std::string text = std::to_string(number);
  return std::string(width - std::min(width, text.size()), '0') + text;
}

std::optional<Names> numbers_in(std::string_view ranges) {
  Names numbers;
  for (const std::string_view range : split_keeping_empty(ranges, ",")) {
    const std::string_view start = before(range, "-");
    const auto first = parse_number(start);
    const auto last = contains(range, "-") ? parse_number(after(range, "-")) : first;
    if (!first || !last || *last < *first || *last - *first >= most_nodes - numbers.size())
      return std::nullopt;
    for (uint64_t step = 0; step <= *last - *first; ++step)
      numbers.push_back(padded_number(*first + step, start.size()));
  }
  return numbers;
}

std::optional<Names> expand_one(std::string_view pattern) {
  // Brackets around an IPv6 address are no range.
  if (contains(before(after(pattern, "["), "]"), ":")) return Names{std::string(pattern)};
  Names names{""};
  for (; contains(pattern, "["); pattern = after(pattern, "]")) {
    const auto numbers = numbers_in(before(after(pattern, "["), "]"));
    if (!contains(pattern, "]") || !numbers || names.size() * numbers->size() > most_nodes)
      return std::nullopt;
    Names longer;
    for (const std::string& name : names) {
      for (const std::string& number : *numbers) {
        longer.push_back(name + std::string(before(pattern, "[")).append(number));
        if (longer.back().size() > longest_name) return std::nullopt;
      }
    }
    names = std::move(longer);
  }
  if (pattern.size() > longest_name) return std::nullopt;
  for (std::string& name : names) name += pattern;
  return names;
}

struct Numbered {
  std::string_view prefix;
  std::string_view number;
  std::string_view suffix;
};

/// At its last number, which in `gpu07.rack2.example` is the last one before the domain.
Numbered take_apart(std::string_view name) {
  size_t last = name.find_first_not_of("0123456789.") == std::string_view::npos
                    ? name.find_last_of(digits)
                    : before(name, ".").find_last_of(digits);
  if (last == std::string_view::npos || contains_any(name, {"[", "]", ","})) return {name, {}, {}};
  ++last;
  const size_t first = name.find_last_not_of(digits, last - 1) + 1;
  const std::string_view number = name.substr(first, last - first);
  if (number.size() > 18) return {name, {}, {}};
  return {name.substr(0, first), number, name.substr(last)};
}

std::string as_ranges(const std::vector<std::string_view>& numbers) {
  Names ranges;
  for (size_t start = 0, end = 1; start < numbers.size(); start = end++) {
    const uint64_t first = parse_number(numbers[start]).value_or(0);
    while (end < numbers.size() &&
           numbers[end] == padded_number(first + end - start, numbers[start].size()))
      ++end;
    ranges.emplace_back(numbers[start]);
    if (end - start > 1) ranges.back().append("-").append(numbers[end - 1]);
  }
  return join(ranges, ",");
}

std::string_view take_number(std::string_view& text) {
  std::string_view number = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(number.size());
  number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  return number;
}

}  // namespace

std::optional<Names> expand_names(std::string_view list) {
  Names names;
  bool is_in_range = false;
  for (size_t start = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] != ',' || is_in_range)) {
      if (list[at] == '[' || list[at] == ']') is_in_range = list[at] == '[';
      continue;
    }
    auto more = at == start ? Names() : expand_one(list.substr(start, at - start));
    if (!more || names.size() + more->size() > most_nodes) return std::nullopt;
    append(names, std::move(*more));
    start = at + 1;
  }
  return names;
}

std::string fold_names(const Names& names) {
  Names folded;
  for (size_t start = 0, end = 1; start < names.size(); start = end++) {
    const Numbered first = take_apart(names[start]);
    std::vector<std::string_view> numbers{first.number};
    for (; end < names.size() && !first.number.empty(); ++end) {
      const Numbered next = take_apart(names[end]);
      if (next.prefix != first.prefix || next.suffix != first.suffix || next.number.empty()) break;
      numbers.push_back(next.number);
    }
    folded.push_back(numbers.size() == 1 ? names[start]
                                         : std::string(first.prefix) + "[" + as_ranges(numbers) +
                                               "]" + std::string(first.suffix));
  }
  return join(folded, ",");
}

bool is_named_before(std::string_view left, std::string_view right) {
  std::string_view one = left;
  std::string_view other = right;
  while (!one.empty() && !other.empty()) {
    if (is_digit(one.front()) && is_digit(other.front())) {
      const std::string_view first = take_number(one);
      const std::string_view second = take_number(other);
      if (first != second) return std::pair(first.size(), first) < std::pair(second.size(), second);
    } else if (one.front() != other.front()) {
      return one < other;
    } else {
      one.remove_prefix(1);
      other.remove_prefix(1);
    }
  }
  return one.empty() && other.empty() ? left < right : one.empty();
}

}  // namespace accelup
