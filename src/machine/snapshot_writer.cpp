#include "base/encoding.hpp"
#include "machine/names.hpp"
#include "machine/release.hpp"
#include "machine/snapshot_fields.hpp"
#include "machine/snapshot_json.hpp"

namespace accelup {
namespace {

using Json = nlohmann::ordered_json;

class Writer {
 public:
  explicit Writer(const Rewrite& rewrite) : rewrite_(rewrite) {}

  Json write(const std::string& text) {
    return escape_stray_bytes(rewrite_ ? rewrite_(field_, text) : text);
  }
  static Json write(const Version& version) { return escape_stray_bytes(version.text()); }

  template <class T>
  Json write(const std::optional<T>& value) {
    return value ? write(*value) : Json();
  }

  template <class T>
  Json write(const std::shared_ptr<const T>& value) {
    return value ? write(*value) : Json();
  }

  template <class T>
  Json write(const Fact<T>& fact) {
    if (fact.is_known()) return Json::object({{"value", write(*fact)}});
    if (fact.is_absent()) return Json::object({{"absent", true}});
    return Json::object({{"unknown", write(fact.reason())}});
  }

  template <class T>
  Json write(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(write(item));
    return list;
  }

  Json write(const std::map<std::string, std::string>& pairs) {
    Json object = Json::object();
    for (const auto& [key, value] : pairs) object[escape_stray_bytes(key)] = write(value);
    return object;
  }

  template <class T>
  Json write(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      return name_of(value);
    } else if constexpr (std::is_integral_v<T>) {
      return value;
    } else {
      Json object = Json::object();
      const std::string_view outer = field_;
      for_each_field(value, [&](const char* name, const auto& field) {
        field_ = name;
        Json written = write(field);
        // Left out to keep a snapshot small enough to paste; both read back the same.
        if (!written.is_null() && written != Json::array()) object[name] = std::move(written);
      });
      field_ = outer;
      return object;
    }
  }

 private:
  const Rewrite& rewrite_;
  std::string_view field_;
};

}  // namespace

std::string write_snapshot(const Snapshot& machine, const Rewrite& rewrite, Layout layout) {
  Json document{
      {"schema", snapshot_schema}, {"kind", "accelup-snapshot"}, {"accelup", release_number()}};
  document.update(Writer(rewrite).write(machine));
  return document.dump(layout == Layout::indented ? 1 : -1) + "\n";
}

}  // namespace accelup
