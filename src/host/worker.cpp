#include "host/worker.hpp"

#include "base/text.hpp"

namespace accelup {

bool is_plain_absence(std::string_view error, const std::string& name) {
  return error.starts_with(name + ": cannot open shared object file") ||
         (error.starts_with(name + ": ") && contains(error, "WinError 126"));
}

}  // namespace accelup
