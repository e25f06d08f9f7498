#pragma once

#include <map>
#include <memory_resource>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "fleet/answers.hpp"

namespace accelup::fleet {

/// Takes the nodes' answers in any order and from any thread. Each distinct fact is kept once, so
/// memory follows how much the nodes differ and not how many they are.
class Summary {
 public:
  /// The names are sorted.
  Summary(Action action, const std::vector<std::string>& names);

  void add(size_t index, Result<NodeAnswer, Silence> answer);
  Report finish() &&;

 private:
  /// Places in `facts_`.
  using Sheet = std::vector<uint32_t>;
  struct KeptFact {
    std::string_view name;
    std::string_view label;
    std::string_view value;
  };
  struct Kind {
    Sheet in_order;
    Members nodes;
  };
  struct Wording {
    Finding example;
    size_t example_node = SIZE_MAX;
    Members nodes;
  };

  uint32_t place_of(const NamedFact& fact);
  void add_groups();
  void add_differences(Group& group, const Sheet& here, const Sheet& there, size_t most) const;
  void add_causes();

  std::mutex mutex_;
  Report report_;
  /// Strewn among the parser's short-lived blocks, the facts would slow each later snapshot down.
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<KeptFact> facts_;
  std::pmr::unordered_map<std::string_view, uint32_t> places_{&arena_};
  std::map<Sheet, Kind> kinds_;  ///< By their sorted sheets.
  std::map<std::pair<Severity, std::string>, std::map<std::string, Wording>> findings_;
  std::map<std::string, Members> troubles_;
};

}  // namespace accelup::fleet
