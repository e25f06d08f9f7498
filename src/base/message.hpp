#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace accelup {

/// A sentence not yet worded: a key in `data/text/en/` and the values for its placeholders.
/// Only the report layer turns it into words, so that every sentence can be translated.
struct Message {
  using Arguments = std::map<std::string, std::string>;

  std::string key;
  Arguments arguments;
  /// Worded after the sentence, each behind a colon.
  std::vector<Message> causes;

  [[nodiscard]] Message because(Message cause) const {
    Message longer = *this;
    longer.causes.push_back(std::move(cause));
    return longer;
  }

  bool operator==(const Message&) const = default;
};

/// Always give the key as a literal: a test finds these calls and checks that each has its text.
inline Message msg(std::string key, Message::Arguments arguments = {}) {
  return {std::move(key), std::move(arguments), {}};
}

}  // namespace accelup
