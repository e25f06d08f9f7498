#include "fleet/errand.hpp"

#include "base/text.hpp"
#include "fleet/answers.hpp"
#include "host/disk.hpp"
#include "host/programs.hpp"
#include "machine/snapshot_json.hpp"

namespace accelup::fleet {
namespace {

using Clock = std::chrono::steady_clock;

/// Sets the report apart from whatever a login prints before and after it.
constexpr std::string_view mark = "\n@accelup:";

std::string saying(std::string_view words) {
  return R"(printf '\n@accelup:%s\n' ")" + std::string(words) + "\"; ";
}

std::string candidates(const Errand& errand) {
  if (errand.program) return shell_quoted(*errand.program);
  const std::string own = own_program();
  // On another machine, anyone could have put a file at such a path.
  const bool is_shared = !runs_on_windows() &&
                         !starts_with_any(own, {"/tmp/", "/var/tmp/", "/dev/shm/"}) &&
                         !contains(own, "\n");
  return (is_shared ? shell_quoted(own) : "") + R"( accelup "$HOME/.local/bin/accelup")";
}

std::string script_for(const Errand& errand, const Route& route, bool lends_program) {
  std::string script = "t=; ";
  if (!route.is_slurm) {
    // Ending ssh does not end what it started.
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(errand.limit).count() + 1;
    script += "command -v timeout >/dev/null && t='timeout " + std::to_string(seconds) + "'; ";
  }
  script += "go() { " + saying("begin") + R"($t "$1" )" + shell_line(errand.arguments) +
            " </dev/null; " + saying("end") + "exit 0; }; ";
  if (lends_program) {
    return script +
           R"sh(d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; trap exit HUP INT PIPE TERM; )sh"
           R"(cat >"$d/accelup" && chmod 700 "$d/accelup" && go "$d/accelup")"
           "\n";
  }
  return script + "for p in " + candidates(errand) +
         R"sh(; do case $($t "$p" --version 2>/dev/null </dev/null) in "accelup "*) go "$p";; esac; done; )sh" +
         saying("absent $(uname -s) $(uname -m)") + "\n";
}

std::string said_after(std::string_view output, std::string_view word) {
  return std::string(after(output, std::string(mark).append(word)));
}

bool has_said(std::string_view output, std::string_view word) {
  return contains(output, std::string(mark).append(word));
}

Message with_last_line(const Message& message, std::string_view printed) {
  const auto lines = lines_of(trim(printed));
  return lines.empty() ? message : message.because(as_said(trim(lines.back()).substr(0, 200)));
}

Reply reply_in(const Finished& finished, const Errand& errand, const Route& route) {
  const std::string& output = finished.output;
  if (has_said(output, "end")) {
    const std::string report(before(said_after(output, "begin"), mark));
    if (!trim(report).empty()) return report;
    if (!finished.has_timed_out)
      return Silence{State::failed, with_last_line(msg("fleet.said_nothing"), finished.errors)};
  }
  if (finished.has_printed_too_much) {
    return Silence{State::unreadable,
                   msg("fleet.too_much", {{"limit", std::to_string(snapshot_size_limit >> 20U)}})};
  }
  if (finished.has_timed_out) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(errand.limit).count();
    return Silence{State::timed_out,
                   msg("fleet.timed_out", {{"seconds", std::to_string(seconds)}})};
  }

  if (has_said(output, "absent")) {
    return Silence{
        State::failed,
        errand.program
            ? msg("fleet.not_there", {{"path", *errand.program}})
            : msg("fleet.not_installed",
                  {{"system",
                    std::string(trim(before(said_after(output, "absent"), "\n")).substr(0, 40))}})};
  }
  if (has_said(output, "begin"))
    return Silence{State::failed, with_last_line(msg("fleet.cut_off"), finished.errors)};
  // A forced command may well print a report of its own.
  if (trim(output).starts_with('{')) return output;
  if (finished.is_success || !trim(output).empty())
    return Silence{State::unreadable, with_last_line(msg("fleet.rubbish"), output)};
  if (route.is_slurm &&
      contains_any(finished.errors, {"are busy", "Immediate execution impossible"})) {
    return Silence{State::busy, msg("fleet.busy")};
  }
  // srun's first complaint is the cause, and ssh's last.
  const std::string_view complaint =
      route.is_slurm ? before(trim(finished.errors), "\n") : finished.errors;
  return Silence{State::down, with_last_line(msg("fleet.unreachable"), complaint)};
}

bool could_run_ours(std::string_view output) {
  return !runs_on_windows() &&
         has_said(output, "absent Linux " + current_processor().architecture + "\n");
}

}  // namespace

Result<std::shared_ptr<Courier>> Courier::open(const Host& host, Errand errand) {
  if (contains(join(errand.arguments, "") + errand.program.value_or(""), "\n"))
    return Error{msg("fleet.line_break")};
  auto folder = ScratchFolder::make(host);
  if (!folder) return folder.error();
  return std::make_shared<Courier>(std::move(errand), std::move(*folder));
}

Result<std::string> Courier::input_for(const Route& route, bool lends_program) {
  const std::scoped_lock lock(mutex_);
  const std::string path = folder_.path() + (lends_program ? "/lend" : "/ask");
  if (disk::is_taken(path)) return path;
  std::string input = script_for(errand_, route, lends_program);
  if (lends_program) {
    const auto own = disk::files().map(own_program());
    if (!own) return Error{describe(own.error(), own_program())};
    input += for_scanning(own->bytes);
  }
  if (auto error = disk::replace_file(path, input)) return *error;
  return path;
}

Reply Courier::run(const Route& route) {
  const auto deadline = Clock::now() + errand_.limit;
  for (bool lends_program = false;; lends_program = true) {
    const auto input = input_for(route, lends_program);
    const auto finished =
        !input
            ? input.error()
            : run_program(
                  {.words = route.words,
                   .variables = route.variables,
                   .limit = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()),
                   .input_file = *input,
                   .most_bytes = snapshot_size_limit,
                   .is_asked_first = route.is_slurm});
    if (!finished) return Silence{State::failed, finished.error().message};
    if (lends_program || errand_.program || !could_run_ours(finished->output))
      return reply_in(*finished, errand_, route);
  }
}

}  // namespace accelup::fleet
