#include "fleet/errand.hpp"

#include <random>
#include <thread>

#include "base/lists.hpp"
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
    return script + "d=$(mktemp -d) || { " + saying("end") + "exit; }; " +
           R"sh(trap 'rm -rf "$d"' EXIT; trap exit HUP INT PIPE TERM; )sh"
           R"(cat >"$d/accelup" && chmod 700 "$d/accelup" && go "$d/accelup")"
           "\n";
  }
  return script + "for p in " + candidates(errand) +
         R"sh(; do case $($t "$p" --version 2>/dev/null </dev/null) in "accelup "*) go "$p";; esac; done; )sh" +
         saying("absent $(uname -s) $(uname -m)") + saying("end") + "\n";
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

/// For a node whose shell ran the script to its end.
Reply report_in(const Finished& finished, const Errand& errand) {
  const std::string report(before(said_after(finished.output, "begin"), mark));
  if (!trim(report).empty()) return report;
  if (!has_said(finished.output, "absent"))
    return Silence{State::failed, with_last_line(msg("fleet.said_nothing"), finished.errors)};
  if (errand.program)
    return Silence{State::failed, msg("fleet.not_there", {{"path", *errand.program}})};
  const std::string system(trim(before(said_after(finished.output, "absent"), "\n")).substr(0, 40));
  return Silence{State::failed, msg("fleet.not_installed", {{"system", system}})};
}

Silence refusal_in(std::string_view errors, const Route& route) {
  if (route.is_slurm && contains_any(errors, {"are busy", "Immediate execution impossible"}))
    return {State::busy, msg("fleet.busy")};
  // srun's first complaint is the cause, and ssh's last, but for a jump host's.
  if (route.is_slurm || contains(errors, "open failed")) {
    const auto lines = lines_of(errors);
    const auto* cause = first_where(
        lines, [&](auto line) { return route.is_slurm || contains(line, "open failed"); });
    if (cause != nullptr) errors = *cause;
  }
  if (contains_any(errors, {"unrecognized option", "Invalid ", "Bad configuration option",
                            "unknown option"})) {
    return {State::failed,
            with_last_line(msg("fleet.slurm_silent", {{"name", route.is_slurm ? "srun" : "ssh"}}),
                           errors)};
  }
  return {State::down, with_last_line(msg("fleet.unreachable"), errors)};
}

Reply reply_in(const Finished& finished, const Errand& errand, const Route& route) {
  const std::string& output = finished.output;
  if (has_said(output, "end")) return report_in(finished, errand);
  if (finished.has_printed_too_much) {
    return Silence{State::unreadable,
                   msg("fleet.too_much", {{"limit", std::to_string(snapshot_size_limit >> 20U)}})};
  }
  if (finished.has_timed_out) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(errand.limit).count();
    return Silence{State::timed_out,
                   msg("fleet.timed_out", {{"seconds", std::to_string(seconds)}})};
  }
  if (has_said(output, "deaf")) return Silence{State::failed, msg("fleet.deaf")};
  if (has_said(output, "begin"))
    return Silence{State::failed, with_last_line(msg("fleet.cut_off"), finished.errors)};
  // A forced command may well print a report of its own.
  if (trim(output).starts_with('{')) return output;
  if (finished.is_success || !trim(output).empty())
    return Silence{State::unreadable, with_last_line(msg("fleet.rubbish"), output)};
  return refusal_in(finished.errors, route);
}

/// sshd drops some of the connections that come at once, as they do through a jump host.
bool was_turned_away(const Finished& finished) {
  return finished.output.empty() && !finished.has_timed_out &&
         contains(finished.errors, "_exchange_identification") &&
         !contains_any(finished.errors, {"open failed", "refused", "Permission denied"});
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

Result<Finished> Courier::send(const Route& route, bool lends_program, Clock::time_point deadline) {
  const auto input = input_for(route, lends_program);
  if (!input) return input.error();
  constexpr int most_tries = 8;
  std::minstd_rand chance(std::random_device{}());
  for (int tries = 1;; ++tries) {
    auto finished =
        run_program({.words = route.words,
                     .variables = route.variables,
                     .limit = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()),
                     .input_file = *input,
                     .most_bytes = snapshot_size_limit,
                     .is_asked_first = route.is_slurm,
                     // What a login leaves running holds the connection open.
                     .last_words = route.is_slurm ? "" : std::string(mark) + "end\n"});
    const std::chrono::milliseconds pause(std::uniform_int_distribution(100, 400 * tries)(chance));
    if (!finished || !was_turned_away(*finished) || tries == most_tries ||
        Clock::now() + 2 * pause > deadline)
      return finished;
    std::this_thread::sleep_for(pause);
  }
}

Reply Courier::run(const Route& route) {
  const auto deadline = Clock::now() + errand_.limit;
  auto finished = send(route, false, deadline);
  if (finished && !errand_.program && could_run_ours(finished->output))
    finished = send(route, true, deadline);
  if (!finished) return Silence{State::failed, finished.error().message};
  return reply_in(*finished, errand_, route);
}

}  // namespace accelup::fleet
