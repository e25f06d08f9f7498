#include "store/recipe_file.hpp"

#include "base/encoding.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "store/records.hpp"

namespace accelup {
namespace {

using Texts = std::vector<std::string>;

void put(Document& object, const char* key, const std::optional<std::string>& text) {
  if (text && !text->empty()) object[key] = escape_stray_bytes(*text);
}

void put(Document& object, const char* key, const Texts& texts) {
  for (const std::string& text : texts) object[key].push_back(escape_stray_bytes(text));
}

std::optional<std::string> text_at(const Document& object, const char* key) {
  if (!object.contains(key)) return std::nullopt;
  return restore_stray_bytes(object[key].get<std::string>());
}

Texts texts_at(const Document& object, const char* key) {
  Texts texts = object.value(key, Texts());
  for (std::string& text : texts) text = restore_stray_bytes(text);
  return texts;
}

Document document_of(const Artifact& artifact) {
  Document object;
  put(object, "product", artifact.product);
  put(object, "component", artifact.component);
  put(object, "name", artifact.name);
  put(object, "version", artifact.version);
  put(object, "source", name_of(artifact.source));
  put(object, "file", artifact.file);
  put(object, "sha256", artifact.sha256);
  if (artifact.size) object["size"] = *artifact.size;
  return object;
}

std::optional<Artifact> artifact_in(const Document& object) {
  const auto source = source_named(object.at("source").get<std::string>());
  Artifact artifact{.product = object.at("product"),
                    .name = object.at("name"),
                    .version = object.value("version", ""),
                    .source = source.value_or(Source::file),
                    .file = text_at(object, "file").value_or(""),
                    .component = object.value("component", ""),
                    .sha256 = text_at(object, "sha256")};
  if (object.contains("size")) artifact.size = object["size"].get<uint64_t>();
  const bool has_good_file =
      source == Source::file                                 ? path::is_absolute(artifact.file)
      : source == Source::nvidia || source == Source::huawei ? is_plain_relative(artifact.file)
      : source == Source::conda                              ? is_plain_name(artifact.file)
                                : artifact.file.empty() || is_plain_name(artifact.file);
  const bool is_sound = source && has_good_file && is_plain_name(artifact.product) &&
                        is_plain_name(artifact.name) &&
                        (artifact.version.empty() || is_plain_name(artifact.version)) &&
                        (!artifact.sha256 || is_sha256(*artifact.sha256));
  return is_sound ? std::optional(std::move(artifact)) : std::nullopt;
}

/// pip would take one that starts with a dash, or a further line, as an option.
bool are_requirements(const Texts& texts) {
  return std::ranges::none_of(texts, [](const std::string& text) {
    return trim(text).empty() || trim(text).starts_with('-') || contains_any(text, {"\n", "\r"});
  });
}

Result<Recipe> checked_recipe(const Document& document, const std::string& origin) {
  const auto unusable = [&](const Document& part) {
    return Error{
        msg("document.bad_entry", {{"path", origin}, {"entry", part.dump().substr(0, 300)}})};
  };
  Recipe recipe{.platform = document.at("platform"),
                .components = texts_at(document, "components"),
                .sources = texts_at(document, "sources"),
                .has_static = document.value("static", false),
                .pip_pins = texts_at(document, "pip_pins")};
  if (!are_requirements(recipe.pip_pins)) return unusable(document["pip_pins"]);
  for (const std::string& text : texts_at(document, "specs")) {
    recipe.specs.push_back({std::string(before(text, "@")), std::string(after(text, "@"))});
  }
  for (const Document& object : document.value("package", Document::array())) {
    const auto version = Version::parse(object.at("version").get<std::string>());
    if (!version) return unusable(object);
    recipe.products.push_back({object.at("name"), *version, object.value("variant", "")});
  }
  for (const Document& object : document.value("archive", Document::array())) {
    auto artifact = artifact_in(object);
    if (!artifact) return unusable(object);
    recipe.artifacts.push_back(std::move(*artifact));
  }
  for (const Document& object : document.value("pip", Document::array())) {
    recipe.pip_steps.push_back({texts_at(object, "requirements"), text_at(object, "index")});
    if (!are_requirements(recipe.pip_steps.back().requirements)) return unusable(object);
  }
  return recipe;
}

}  // namespace

bool is_plain_name(std::string_view text) {
  return !text.empty() && text.size() < 256 && is_name_character(text.front()) &&
         std::ranges::all_of(
             text, [](char c) { return is_name_character(c) || has(std::string_view(".-+!"), c); });
}

bool is_plain_relative(std::string_view path) {
  return std::ranges::none_of(split_keeping_empty(path, "/"), [](std::string_view name) {
    return is_one_of(name, {"", ".", ".."}) || printable(name) != name ||
           contains_any(name, {"\\", "?", "#", "%", ":"});
  });
}

Document document_of(const Recipe& recipe) {
  Document document{{"platform", recipe.platform}};
  for (const Spec& spec : recipe.specs) document["specs"].push_back(spec.text());
  put(document, "components", recipe.components);
  put(document, "sources", recipe.sources);
  if (recipe.has_static) document["static"] = true;
  put(document, "pip_pins", recipe.pip_pins);
  for (const Product& product : recipe.products) {
    Document object{{"name", product.name}, {"version", product.version.text()}};
    put(object, "variant", product.variant);
    document["package"].push_back(std::move(object));
  }
  for (const Artifact& artifact : recipe.artifacts) {
    document["archive"].push_back(document_of(artifact));
  }
  for (const PipStep& step : recipe.pip_steps) {
    Document object;
    put(object, "requirements", step.requirements);
    put(object, "index", step.index);
    document["pip"].push_back(std::move(object));
  }
  return document;
}

Result<Recipe> recipe_in(const Document& document, const std::string& origin) {
  return reading(origin, [&] { return checked_recipe(document, origin); });
}

std::string record_text(const Record& record) {
  Document document{{"format", current_format}};
  put(document, "python", record.python);
  if (record.owns_python) document["owns_python"] = true;
  if (record.owned != 0) document["owned"] = record.owned;
  put(document, "scripts", record.scripts);
  put(document, "host_compiler", record.host_compiler);
  put(document, "mirror", record.mirror);
  put(document, "gpus", record.gpus);
  put(document, "driver", record.driver);
  document.update(document_of(record.recipe));
  return document.dump(2) + "\n";
}

Result<Record> read_record(const std::string& file) {
  const auto document = read_document(file);
  if (!document) return document.error();
  auto recipe = recipe_in(*document, file);
  if (!recipe) return recipe.error();
  return reading(file, [&]() -> Result<Record> {
    return Record{.recipe = std::move(*recipe),
                  .python = text_at(*document, "python"),
                  .owns_python = document->value("owns_python", false),
                  .owned = document->value("owned", 0U),
                  .scripts = texts_at(*document, "scripts"),
                  .host_compiler = text_at(*document, "host_compiler"),
                  .mirror = text_at(*document, "mirror"),
                  .gpus = texts_at(*document, "gpus"),
                  .driver = text_at(*document, "driver")};
  });
}

}  // namespace accelup
