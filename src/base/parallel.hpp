#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace accelup {

using Task = std::function<void()>;

/// Gives each task a thread, so that one which waits holds up no other, and waits for all.
void run_together(const std::vector<Task>& tasks);

/// Calls `work(0)` to `work(count - 1)` on a few threads, and waits for all.
void for_each_index(size_t count, const std::function<void(size_t)>& work);

}  // namespace accelup
