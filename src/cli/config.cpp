#include "store/config.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/environments.hpp"

namespace accelup::cli {
namespace {

struct Wish {
  std::string verb;  ///< `list`, `get`, `set` or `unset`.
  std::string key;
  std::string value;
};

/// The verb may be left out, and a setting may be written `key=value`.
Result<Wish> wish_in(std::vector<std::string> words) {
  std::string verb;
  if (!words.empty() && is_one_of(words.front(), {"list", "get", "set", "unset"})) {
    verb = words.front();
    words.erase(words.begin());
  }
  if (words.size() == 1 && contains(words.front(), "=")) {
    words = {std::string(before(words.front(), "=")), std::string(after(words.front(), "="))};
  }
  const std::string implied = words.empty() ? "list" : words.size() == 1 ? "get" : "set";
  if (words.size() > 2 ||
      (!verb.empty() && verb != implied && (verb != "unset" || implied != "get"))) {
    return Error{msg("config.bad_usage"), msg("config.example")};
  }
  words.resize(2);
  return Wish{verb.empty() ? implied : verb, replace_all(words[0], "_", "-"), words[1]};
}

}  // namespace

Result<Answer> run_config(const Options& options, text::Style style) {
  const auto host = open_host(std::nullopt);
  const auto wish = host ? wish_in(options.words) : host.error();
  if (!wish) return wish.error();
  if (wish->verb == "set" || (wish->verb != "list" && !has(config_keys(), wish->key))) {
    const auto value = checked_setting(*host, wish->key, wish->value);
    if (!value) return value.error();
    if (auto error = save_setting(*host, wish->key, *value)) return *error;
  }
  if (auto error =
          wish->verb == "unset" ? save_setting(*host, wish->key, std::nullopt) : std::nullopt)
    return *error;
  const auto config = load_config(*host);
  if (!config) return config.error();
  std::map<std::string, std::optional<std::string>> values;
  for (const std::string& key : wish->verb == "list" ? config_keys() : std::vector{wish->key}) {
    const auto value = config->get(key);
    values[key] = value && wish->verb != "get" ? transfer::without_credentials(*value) : value;
  }
  if (options.wants_json)
    return Answer{json::settings(values), wish->verb != "get" || values[wish->key].has_value()};
  if (wish->verb != "get") return Answer{text::settings(values, style)};
  const auto& value = values[wish->key];
  return Answer{value ? path::native(*value) + "\n" : "", value.has_value()};
}

}  // namespace accelup::cli
