#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/message.hpp"

// The language of every sentence. It is chosen once, before any other thread starts.
namespace accelup {

enum class Language : uint8_t { english, chinese };

void use_language(Language language);
Language current_language();
/// The name of its folder in `data/text/`.
std::string_view code_of(Language language);

/// From a name such as `zh`, `zh_CN.UTF-8` or `en-US`. Nothing for a language that accelup lacks.
std::optional<Language> language_named(std::string_view name);
/// What the locale's variables ask for, in gettext's order. Nothing if none is set.
std::optional<Language> language_of_locale(std::map<std::string, std::string> variables);

/// The text for a key, with its placeholders.
std::optional<std::string_view> template_in(Language language, const std::string& key);
/// Like `words`, for text that stays in one language whoever asks for it.
std::string words_in(Language language, const Message& message);

using Decoder = std::optional<std::string> (*)(std::string_view bytes);
/// Says that the user's terminal and file names are in GBK, and how to read that.
void use_gbk(Decoder decoder);
bool uses_gbk();
/// With the words that are in GBK turned into UTF-8, if GBK is in use.
std::string with_names_decoded(std::string_view bytes);

}  // namespace accelup
