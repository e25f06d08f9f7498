#include "building/workspace.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/embedded.hpp"
#include "host/streaming.hpp"
#include "store/builds.hpp"

namespace accelup::building {
namespace {

constexpr size_t kept_output = size_t{1} << 20U;

/// Picks Ninja's count and the telling lines out of a build's output, which comes in any pieces.
class OutputReader {
 public:
  explicit OutputReader(const Watcher& watcher) : watcher_(watcher) {}

  void read(std::string_view bytes) {
    constexpr size_t longest_line = 400;
    for (const char c : bytes) {
      if (c == '\n' || c == '\r') {
        take(trim(line_));
        line_.clear();
      } else if (line_.size() < longest_line) {
        line_ += c;
      }
    }
  }

  /// The first errors, or else the last lines.
  std::vector<std::string> telling_lines() {
    read("\n");
    return errors_.empty() ? last_ : errors_;
  }

 private:
  void take(std::string_view line) {
    constexpr size_t lines_shown = 6;
    if (line.empty()) return;
    const auto done =
        line.starts_with('[') ? parse_number(before(line.substr(1), "/")) : std::nullopt;
    const auto total = parse_number(before(after(line, "/"), "]"));
    if (done && total > 0U && done <= total) return watcher_.on_progress(*done, total.value());
    // CMake says what is wrong on the line after.
    const bool is_error =
        std::exchange(is_continued_, line.starts_with("CMake Error") && line.ends_with(':')) ||
        contains_any(line, {"error:", "error :", "Error:", "ERROR:", "fatal", "CMake Error",
                            "undefined reference", "Killed", "No space left"});
    if (is_error && errors_.size() < lines_shown) add_once(errors_, std::string(line));
    if (last_.size() == lines_shown) last_.erase(last_.begin());
    last_.emplace_back(line);
  }

  const Watcher& watcher_;
  std::string line_;
  bool is_continued_ = false;
  std::vector<std::string> errors_;
  std::vector<std::string> last_;
};

Variables variables_for(const Situation& here, const BuildPlan& plan) {
  Variables variables = plan.variables;
  // Ninja's count is read, and the compilers' words are explained, in these forms.
  variables.insert({{"NINJA_STATUS", "[%f/%t] "},
                    {"LC_MESSAGES", "C"},
                    {"LANGUAGE", "en"},
                    {"PYTHONUNBUFFERED", "1"},
                    {"GIT_TERMINAL_PROMPT", "0"}});
  variables = here.site.variables_for_tools(std::move(variables));
  // It would send the install somewhere else.
  variables.erase("DESTDIR");
  return variables;
}

}  // namespace

Result<Workspace> Workspace::open(const Situation& here, const BuildPlan& plan, Watcher watcher) {
  auto lock = disk::Lock::acquire(lock_of_build(plan.folder), [&] {
    here.site.listener.tell(msg("build.waiting", {{"path", plan.folder}}));
  });
  if (!lock) return lock.error();
  if (auto error =
          disk::remove(here.request.starts_afresh ? plan.folder : plan.folder + "/build.log"))
    return *error;
  if (auto error = disk::make_folder(plan.folder)) return *error;
  for (const std::string name : {"trial.cu", "opencv_wheel.py", "requirements.py"}) {
    if (auto error =
            disk::replace_file(plan.folder + "/scripts/" + name, embedded_text("building/" + name)))
      return *error;
  }
  auto log = disk::File::open_to_append(plan.folder + "/build.log");
  if (!log) return log.error();
  return Workspace(std::move(*lock), std::move(*log), plan.folder, variables_for(here, plan),
                   std::move(watcher));
}

std::optional<BuildFailure> Workspace::run(const std::vector<std::string>& words,
                                           const Variables& more) {
  Command command{.words = words, .variables = more, .folder = folder_};
  command.variables.insert(variables_.begin(), variables_.end());
  std::vector<std::string> shown;
  shown.reserve(words.size());
  for (const std::string& word : words) shown.push_back(transfer::without_credentials(word));
  std::optional<Error> trouble = log_.write("$ " + shell_line(shown) + "\n");
  OutputReader reader(watcher_);
  output_.clear();
  const auto finished = stream_program(command, [&](std::string_view bytes) {
    if (!trouble) trouble = log_.write(bytes);
    if (output_.size() > 2 * kept_output) output_.erase(0, kept_output);
    output_ += bytes;
    watcher_.on_output(bytes);
    reader.read(bytes);
    return true;
  });
  auto lines = reader.telling_lines();
  watcher_.on_end();
  if (!finished) return BuildFailure{finished.error()};
  if (finished->is_success) return std::nullopt;
  if (finished->signal) lines.push_back(*finished->signal);
  const bool is_module = words.size() > 2 && words[1] == "-m";
  Error error{
      msg("build.step_failed",
          {{"tool", is_module ? words[2]
                              : path::name(words.at(
                                    words.size() > 1 && words[1].ends_with("/pip") ? 1 : 0))}}),
      msg("build.resumes")};
  if (contains_any(output_, {"Killed", "out of memory", "Cannot allocate memory"}))
    error.hint = msg("build.fewer_jobs");
  return BuildFailure{trouble.value_or(error), std::move(lines), log()};
}

std::optional<BuildFailure> Workspace::run_stage(const BuildPlan& plan, std::string_view stage,
                                                 const Variables& more) {
  for (const BuildStep& step : plan.steps) {
    if (step.stage != stage || step.words.empty()) continue;
    if (auto failure = run(step.words, more)) return failure;
  }
  return std::nullopt;
}

std::optional<BuildFailure> Workspace::try_compiler(const Toolchain& tools) {
  std::vector<std::string> words{tools.nvcc, "scripts/trial.cu", "-o", "scripts/trial"};
  if (!tools.cxx_compiler.empty()) append(words, {"-ccbin", tools.cxx_compiler});
  for (const catalog::Capability capability : tools.capabilities) {
    const std::string number = std::to_string(capability);
    words.push_back("-gencode=arch=compute_" + number + ",code=" + catalog::arch_name(capability));
  }
  auto failure = run(words);
  if (failure && failure->log) failure->error = {msg("build.trial_failed", {{"nvcc", tools.nvcc}})};
  return failure;
}

Result<std::string> wheel_in(const std::string& folder) {
  const auto wheels = disk::files().matching(folder, "", ".whl");
  if (wheels.size() != 1) return Error{msg("build.no_wheel", {{"path", folder}})};
  return wheels.front();
}

}  // namespace accelup::building
