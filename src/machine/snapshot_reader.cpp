#include <limits>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "machine/names.hpp"
#include "machine/snapshot_fields.hpp"
#include "machine/snapshot_json.hpp"

namespace accelup {
namespace {

using Json = nlohmann::json;

/// Fills records from JSON, and keeps the place of the first value that has the wrong type.
class Reader {
 public:
  [[nodiscard]] const std::optional<std::string>& bad_field() const { return bad_field_; }

  void read(const Json& json, std::string& text) {
    if (expect(json.is_string())) text = restore_stray_bytes(json.get_ref<const std::string&>());
  }

  void read(const Json& json, bool& flag) {
    if (expect(json.is_boolean())) flag = json.get<bool>();
  }

  void read(const Json& json, Version& version) {
    std::string text;
    read(json, text);
    const auto parsed = Version::parse(text);
    if (expect(parsed || text.empty())) version = parsed.value_or(Version());
  }

  template <class T>
  void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) read(json, value.emplace());
  }

  template <class T>
  void read(const Json& json, std::shared_ptr<const T>& value) {
    T record{};
    read(json, record);
    value = std::make_shared<const T>(std::move(record));
  }

  template <class T>
  void read(const Json& json, Fact<T>& fact) {
    if (!expect(json.is_object())) return;
    if (json.contains("value")) {
      T value{};
      read(json["value"], value);
      fact = std::move(value);
    } else if (json.contains("unknown")) {
      Message reason;
      read(json["unknown"], reason);
      fact = Fact<T>::unknown(std::move(reason));
    } else if (expect(json.contains("absent"))) {
      fact = Fact<T>::absent();
    }
  }

  template <class T>
  void read(const Json& json, std::vector<T>& items) {
    if (!expect(json.is_array() && json.size() <= list_limit)) return;
    items.resize(json.size());
    for (size_t index = 0; index < items.size(); ++index) {
      read_at(std::to_string(index), json[index], items[index]);
    }
  }

  void read(const Json& json, std::map<std::string, std::string>& pairs) {
    if (!expect(json.is_object())) return;
    for (const auto& pair : json.items()) {
      read_at(pair.key(), pair.value(), pairs[restore_stray_bytes(pair.key())]);
    }
  }

  template <class T>
  void read(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      std::string name;
      read(json, name);
      const auto named = enumerator_named<T>(name);
      if (expect(named.has_value())) value = named.value_or(value);
    } else if constexpr (std::is_integral_v<T>) {
      if (expect(json.is_number_unsigned() &&
                 json.get<uint64_t>() <= std::numeric_limits<T>::max())) {
        value = json.get<T>();
      }
    } else if (expect(json.is_object())) {
      for_each_field(value, [&](const char* name, auto& field) {
        const auto found = json.find(name);
        if (found != json.end() && !found->is_null()) read_at(name, *found, field);
      });
    }
  }

 private:
  static constexpr size_t list_limit = 20'000;

  template <class T>
  void read_at(const std::string& step, const Json& json, T& value) {
    place_.push_back(step);
    read(json, value);
    place_.pop_back();
  }

  bool expect(bool holds) {
    if (!holds && !bad_field_) bad_field_ = join(place_, ".");
    return holds && !bad_field_;
  }

  std::vector<std::string> place_;
  std::optional<std::string> bad_field_;
};

/// The text itself, or the fenced snapshot if it is a bug report with one in it.
std::string_view json_within(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{')) return text;
  const size_t mark = text.find("\"accelup-snapshot\"");
  const size_t start = mark == std::string_view::npos ? mark : text.rfind('{', mark);
  if (start == std::string_view::npos) return text;
  return trim(before(text.substr(start), "\n```"));
}

Error refusal(Message why) { return {std::move(why), msg("snapshot.hint")}; }

}  // namespace

Result<Snapshot> read_snapshot(std::string_view text) {
  text = json_within(text);
  if (text.empty()) return refusal(msg("snapshot.empty"));
  if (!text.starts_with('{')) return refusal(msg("snapshot.not_one"));
  if (is_nested_deeper_than(text, snapshot_depth_limit)) {
    return refusal(msg("snapshot.too_deep", {{"limit", std::to_string(snapshot_depth_limit)}}));
  }
  Json json;
  try {
    json = Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view detail = before(after(error.what(), "] "), "; last read");
    return refusal(msg("snapshot.not_json", {{"detail", std::string(detail)}}));
  }
  if (json["kind"] != "accelup-snapshot" || !json["schema"].is_number_unsigned()) {
    return refusal(msg("snapshot.not_one"));
  }
  if (json["schema"] != snapshot_schema) {
    return Error{msg("snapshot.other_schema", {{"schema", json["schema"].dump()}}),
                 msg("snapshot.upgrade_hint")};
  }
  Snapshot machine;
  Reader reader;
  reader.read(json, machine);
  if (const auto& field = reader.bad_field()) {
    return refusal(msg("snapshot.bad_field", {{"field", *field}}));
  }
  return machine;
}

}  // namespace accelup
