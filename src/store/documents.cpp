#include "store/documents.hpp"

#include <toml++/toml.h>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "host/disk.hpp"
#include "host/sharing.hpp"
#include "host/system.hpp"

namespace accelup {
namespace {

constexpr size_t nesting_limit = 32;

Error too_deep(const std::string& origin) {
  return {msg("document.too_deep", {{"path", origin}, {"limit", std::to_string(nesting_limit)}})};
}

Document from_toml(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Document object = Document::object();
    for (const auto& [key, value] : *table) object[std::string(key.str())] = from_toml(value);
    return object;
  }
  if (const auto* array = node.as_array()) {
    Document list = Document::array();
    for (const toml::node& item : *array) list.push_back(from_toml(item));
    return list;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  return nullptr;
}

/// toml++ limits nested values, but not the tables that a dotted key opens.
bool has_endless_key(std::string_view text) {
  return std::ranges::any_of(lines_of(text), [](std::string_view line) {
    return static_cast<size_t>(std::ranges::count(line, '.')) > nesting_limit * nesting_limit;
  });
}

}  // namespace

Result<std::string> read_text_file(const std::string& path) {
  disk::wait_until_readable(path);
  auto bytes = disk::files().read(path, FileSystem::text_limit + 1);
  if (!bytes) return Error{describe(bytes.error(), path)};
  if (bytes->size() > FileSystem::text_limit) {
    return Error{msg("document.too_large",
                     {{"path", path}, {"limit", std::to_string(FileSystem::text_limit >> 20U)}})};
  }
  return as_utf8(std::move(*bytes));
}

Result<Document> parse_json(std::string_view text, const std::string& origin) {
  if (is_nested_deeper_than(text, nesting_limit)) return too_deep(origin);
  return reading(origin, [&]() -> Result<Document> { return Document::parse(text); });
}

Result<Document> parse_toml(std::string_view text, const std::string& origin) {
  if (has_endless_key(text)) return too_deep(origin);
  try {
    return from_toml(toml::parse(text));
  } catch (const toml::parse_error& error) {
    return Error{msg("document.bad_line", {{"path", origin},
                                           {"line", std::to_string(error.source().begin.line)},
                                           {"detail", std::string(error.description())}})};
  }
}

Result<Document> read_document(const std::string& path) {
  const auto text = read_text_file(path);
  if (!text) return text.error();
  auto document = path.ends_with(".json") ? parse_json(*text, path) : parse_toml(*text, path);
  if (!document) return document;
  return reading(path, [&]() -> Result<Document> {
    const auto format = document->value("format", current_format);
    if (format == current_format) return std::move(document);
    return Error{msg("document.newer", {{"path", path}, {"format", std::to_string(format)}}),
                 msg("document.newer_hint")};
  });
}

std::string quoted_string(const std::string& text) {
  return replace_all(Document(escape_stray_bytes(text)).dump(), "\x7f", "\\u007f");
}

}  // namespace accelup
