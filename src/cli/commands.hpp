#pragma once

#include <string>

#include "base/result.hpp"
#include "cli/options.hpp"
#include "report/text.hpp"

namespace accelup::cli {

struct Answer {
  std::string output;
  bool is_fine = true;  ///< False gives exit status 1. An Error in its place gives 2.
  /// Gives 2 as well, for a failure that comes with a report.
  std::optional<Error> failure = std::nullopt;
};

Result<Answer> run_doctor(const Options& options, text::Style style);
Result<Answer> run_explain(const Options& options, text::Style style);
Result<Answer> run_fix(const Options& options, text::Style style);
Result<Answer> run_inspect(const Options& options, text::Style style);
Result<Answer> run_devices(const Options& options, text::Style style);
Result<Answer> run_top(const Options& options, text::Style style);
Result<Answer> run_verify(const Options& options, text::Style style);
Result<Answer> run_bench(const Options& options, text::Style style);
Result<Answer> run_setup(const Options& options, text::Style style);
Result<Answer> run_snapshot(const Options& options, text::Style style);
Result<Answer> run_diff(const Options& options, text::Style style);
Result<Answer> run_plan(const Options& options, text::Style style);
Result<Answer> run_install(const Options& options, text::Style style);
Result<Answer> run_build(const Options& options, text::Style style);
Result<Answer> run_model(const Options& options, text::Style style);
Result<Answer> run_list(const Options& options, text::Style style);
Result<Answer> run_use(const Options& options, text::Style style);
Result<Answer> run_run(const Options& options, text::Style style);
Result<Answer> run_env(const Options& options, text::Style style);
Result<Answer> run_remove(const Options& options, text::Style style);
Result<Answer> run_undo(const Options& options, text::Style style);
Result<Answer> run_gc(const Options& options, text::Style style);
Result<Answer> run_sync(const Options& options, text::Style style);
Result<Answer> run_bundle(const Options& options, text::Style style);
Result<Answer> run_config(const Options& options, text::Style style);
Result<Answer> run_fleet(const Options& options, text::Style style);
Result<Answer> run_serve(const Options& options, text::Style style);
Result<Answer> run_completions(const Options& options, text::Style style);
Result<Answer> run_man(const Options& options, text::Style style);
Result<Answer> run_catalog(const Options& options, text::Style style);

}  // namespace accelup::cli
