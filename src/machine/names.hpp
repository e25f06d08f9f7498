#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "machine/snapshot.hpp"

// How each enumerator is spelt in JSON, in the order of its declaration.
namespace accelup {

using Names = std::span<const std::string_view>;

Names names_for(Via /*any*/);
Names names_for(Phase /*any*/);
Names names_for(EntryKind /*any*/);
Names names_for(NodeAccess /*any*/);
Names names_for(MpsState /*any*/);
Names names_for(Os /*any*/);

template <class Enum>
std::string name_of(Enum value) {
  return std::string(names_for(value)[static_cast<size_t>(value)]);
}

template <class Enum>
std::optional<Enum> enumerator_named(std::string_view name) {
  const Names names = names_for(Enum{});
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

/// A list of names that lives as long as the program.
template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> list_of_names(Text... names) {
  return {names...};
}

}  // namespace accelup
