#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace accelup {

/// Computes each key's value once, for any number of threads. References stay valid.
template <class Value>
class Memo {
 public:
  template <class Compute>
  const Value& get(const std::string& key, Compute compute) {
    Slot& slot = slot_for(key);
    const std::scoped_lock lock(slot.mutex);
    if (!slot.value) slot.value.emplace(compute());
    return *slot.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };

  Slot& slot_for(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return slots_[key];
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Slot> slots_;
};

}  // namespace accelup
