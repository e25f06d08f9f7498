#include "cli/commands.hpp"
#include "cli/help.hpp"

namespace accelup::cli {

Result<Answer> run_man(const Options& /*options*/, text::Style /*style*/) {
  Options unused;
  return Answer{man_page(define_commands(unused))};
}

}  // namespace accelup::cli
