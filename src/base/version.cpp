#include "base/version.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace accelup {
namespace {

struct Clause {
  std::string_view relation;
  std::optional<Version> bound;
};

Clause read_clause(std::string_view text) {
  text = trim(text);
  const size_t end = std::min(text.find_first_not_of("<>=!~"), text.size());
  return {text.substr(0, end), Version::parse(trim(text.substr(end)))};
}

bool matches(const Version& version, const Version& pattern) {
  if (pattern.tail() == ".*") return version.first(pattern.size()) == pattern;
  const auto prerelease = [](const Version& of) { return before(of.tail(), "+"); };
  if (!prerelease(pattern).empty() && prerelease(pattern) != prerelease(version)) return false;
  if (!pattern.local().empty() && !version.local().empty() && pattern.local() != version.local()) {
    return false;
  }
  return version == pattern;
}

bool meets(const Version& version, const Clause& clause) {
  if (!clause.bound) return true;
  const Version& bound = *clause.bound;
  if (clause.relation == "==" || clause.relation == "===") return matches(version, bound);
  if (clause.relation == "!=") return !matches(version, bound);
  if (clause.relation == ">=") return version >= bound;
  if (clause.relation == "<=") return version <= bound;
  if (clause.relation == ">") return version > bound;
  if (clause.relation == "<") return version < bound;
  if (clause.relation == "~=") {
    return version >= bound && version.first(bound.size() - 1) == bound.first(bound.size() - 1);
  }
  return true;
}

}  // namespace

Version::Version(std::initializer_list<uint32_t> numbers) : numbers_(numbers) { spell(); }

void Version::spell() {
  for (const uint32_t number : numbers_) {
    if (!text_.empty()) text_ += '.';
    text_ += std::to_string(number);
  }
  tail_at_ = text_.size();
}

std::optional<Version> Version::parse_leading(std::string_view text) {
  Version version;
  size_t next = 0;
  while (next < text.size() && is_digit(text[next])) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(&text[next], text.data() + text.size(), number);
    if (error != std::errc()) break;
    version.numbers_.push_back(number);
    version.tail_at_ = static_cast<size_t>(end - text.data());
    if (!text.substr(version.tail_at_).starts_with('.')) break;
    next = version.tail_at_ + 1;
  }
  if (version.numbers_.empty()) return std::nullopt;
  version.text_ = text.substr(0, version.tail_at_);
  return version;
}

std::optional<Version> Version::parse(std::string_view text) {
  auto version = parse_leading(text);
  if (version) version->text_ = text;
  return version;
}

std::string_view Version::local() const { return after(tail(), "+"); }

Version Version::first(size_t count) const {
  Version head;
  for (size_t index = 0; index < count; ++index) head.numbers_.push_back(at(index));
  head.spell();
  return head;
}

bool Version::agrees_with(const Version& other) const {
  const size_t shared = std::min(size(), other.size());
  return first(shared) == other.first(shared);
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (size_t index = 0; index < std::max(size(), other.size()); ++index) {
    if (at(index) != other.at(index)) return at(index) <=> other.at(index);
  }
  return std::strong_ordering::equal;
}

bool satisfies(const Version& version, std::string_view specifiers) {
  return std::ranges::all_of(split(specifiers, ","), [&](std::string_view clause) {
    return meets(version, read_clause(clause));
  });
}

std::optional<Version> lower_bound_of(std::string_view specifiers) {
  for (const std::string_view text : split(specifiers, ",")) {
    const Clause clause = read_clause(text);
    if (clause.bound && is_one_of(clause.relation, {"==", ">=", "~="})) {
      return clause.bound->first(clause.bound->size());
    }
  }
  return std::nullopt;
}

}  // namespace accelup
