#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace accelup {

template <class List, class Item>
bool has(const List& list, const Item& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

/// The first item that passes a test, or null.
template <class List, class Test>
auto* first_where(List& list, Test test) {
  const auto found = std::find_if(list.begin(), list.end(), test);
  return found == list.end() ? nullptr : &*found;
}

template <class Item, class Value>
void add_once(std::vector<Item>& list, Value&& item) {
  if (!has(list, item)) list.emplace_back(std::forward<Value>(item));
}

template <class Item>
void append(std::vector<Item>& list, std::vector<Item> more) {
  list.insert(list.end(), std::make_move_iterator(more.begin()),
              std::make_move_iterator(more.end()));
}

}  // namespace accelup
