#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/text.hpp"
#include "rules/remedy.hpp"

namespace accelup {

namespace text {

std::string remedies(const std::vector<Remedy>& all, Style style);
std::string fixing(const FixReport& report, Style style);

}  // namespace text

namespace json {

std::string fixing(const FixReport& report);

}  // namespace json
}  // namespace accelup
