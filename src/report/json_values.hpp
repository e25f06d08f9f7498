#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/encoding.hpp"
#include "base/path.hpp"
#include "base/version.hpp"
#include "report/wording.hpp"

// Plain values as JSON. Private to the report layer, since the library is slow to compile.
namespace accelup::json {

using Json = nlohmann::ordered_json;

inline Json of(const std::string& text) {
  return escape_stray_bytes(path::with_native_paths(text));
}
inline Json unless_empty(const std::string& text) { return text.empty() ? Json() : of(text); }
inline Json of(const Version& version) { return of(version.text()); }
inline Json of(const Message& message) { return of(words(message)); }
inline Json of(uint64_t number) { return number; }

template <class T>
Json of(const std::optional<T>& value) {
  return value ? of(*value) : Json();
}

/// A list of records, each as `convert` gives it.
template <class T, class Convert>
Json list_of(const std::vector<T>& items, Convert convert) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

template <class T>
Json of(const std::vector<T>& items) {
  return list_of(items, [](const T& item) { return of(item); });
}

/// What a command prints: the schema's number, and then the fields.
inline std::string document(const Json& fields) {
  Json json{{"schema", 1}};
  json.update(fields);
  return json.dump(2) + "\n";
}

}  // namespace accelup::json
