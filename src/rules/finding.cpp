#include "rules/finding.hpp"

#include "base/lists.hpp"

namespace accelup {

Finding& Finding::about(std::string subject) {
  add_once(subjects, std::move(subject));
  return *this;
}

Finding& Finding::shown_by(Message line) {
  add_once(evidence, std::move(line));
  return *this;
}

Finding& Finding::shown_by(std::vector<Message> lines) {
  append(evidence, std::move(lines));
  return *this;
}

Finding& Finding::fixed_by(FixStep step) {
  add_once(fix, std::move(step));
  return *this;
}

Finding& Finding::fixed_by(std::vector<FixStep> steps) {
  for (FixStep& step : steps) fixed_by(std::move(step));
  return *this;
}

}  // namespace accelup
