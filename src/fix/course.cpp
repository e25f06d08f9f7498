#include "fix/course.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "fix/mender.hpp"
#include "fix/remedies.hpp"
#include "fix/taking_back.hpp"

namespace accelup::fix {
namespace {

using Status = RemedyStep::Status;

bool has_work(const Remedy& remedy) { return remedy.has(Status::planned); }

bool is_same_fault(const Remedy& left, const Remedy& right) {
  return left.finding.id == right.finding.id && left.finding.message == right.finding.message;
}

/// Whether the same steps are planned for the same fault.
bool is_among(const std::vector<Remedy>& remedies, const Remedy& wanted) {
  // A line's number moves when a line above it goes.
  const auto deed = [](const RemedyStep& one) {
    return std::tie(one.step.kind, one.step.words, one.step.variable, one.step.file);
  };
  return std::ranges::any_of(remedies, [&](const Remedy& other) {
    return is_same_fault(other, wanted) &&
           std::ranges::equal(other.steps, wanted.steps, {}, deed, deed);
  });
}

/// Mends one finding at a time and looks again, since one fix can settle or uncover another.
class Course {
 public:
  Course(Site& site, const Wish& wish, const Operator& user)
      : site_(site),
        wish_(wish),
        user_(user),
        mender_(site,
                [this](std::vector<std::string> specs) { return install(std::move(specs)); }) {}

  Result<FixReport> run() {
    report_.is_dry_run = wish_.is_dry_run;
    if (auto error = take_back_unfinished()) return *error;
    if (auto error = look()) return *error;
    if (!wish_.is_dry_run && std::ranges::any_of(plan_, has_work)) {
      if (auto error = ask()) return *error;
      if (auto error = mend()) return mender_.give_up(std::move(*error));
      report_.machine_after = machine_;
    }
    conclude();
    return std::move(report_);
  }

 private:
  std::optional<Error> take_back_unfinished() {
    const auto state = load_state(site_.home);
    if (!state) return state.error();
    const auto name = unfinished_run(site_.home, *state);
    if (!name) return std::nullopt;
    const auto undoing = Undoing::of(site_, *name);
    if (!undoing) return undoing.error();
    const Message notice = msg("mend.unfinished", {{"ids", join(undoing->findings(), ", ")}});
    if (wish_.is_dry_run) {
      report_.notes.push_back(notice);
      return std::nullopt;
    }
    if (auto error = user_.agree_to(notice)) return error;
    return undoing->carry_out();
  }

  std::optional<Error> look() {
    auto machine = user_.look([&](Variables& variables) { mender_.update(variables); });
    if (!machine) return machine.error();
    machine_ = std::move(*machine);
    report_.diagnosis = diagnose(machine_);
    plan_ = plan_remedies(machine_, report_.diagnosis, wish_.ids);
    for (Remedy& remedy : plan_) {
      check_feasible(site_, machine_, remedy);
      for (auto& [step, status, obstacle] : remedy.steps) {
        if (!wish_.is_for_prefix || !is_install(step)) continue;
        status = Status::left;
        obstacle = msg("mend.prefix_has_no_undo");
      }
    }
    std::erase_if(plan_, [&](const Remedy& remedy) { return is_among(report_.remedies, remedy); });
    return std::nullopt;
  }

  std::optional<Error> ask() {
    if (auto error = user_.approve(plan_)) return error;
    approved_ = plan_;
    return std::nullopt;
  }

  std::optional<Error> mend() {
    constexpr size_t most_remedies = 32;
    const std::vector<Remedy> first_plan = plan_;
    while (report_.remedies.size() < most_remedies) {
      const Remedy* next = first_where(plan_, has_work);
      // A no to further steps keeps those that were agreed to.
      if (next == nullptr || (!is_among(approved_, *next) && ask())) break;
      Remedy& remedy = report_.remedies.emplace_back(*next);
      // A fault that only came to light on the way is no reason to lose the fix that was asked for.
      if (auto error = mender_.apply(machine_, remedy);
          error && (is_among(first_plan, remedy) || !mender_.pass_over(remedy, *error))) {
        return error;
      }
      if (auto error = look()) return error;
    }
    return mender_.finish();
  }

  Result<bool> install(std::vector<std::string> specs) {
    const auto before = load_state(site_.home);
    const auto name = before ? user_.install(std::move(specs)) : before.error();
    const auto after = name ? load_state(site_.home) : name.error();
    if (!after) return after.error();
    add_once(report_.notes, msg("mend.in_environment", {{"name", shell_quoted(*name)}}));
    return after->generations != before->generations;
  }

  void conclude() {
    for (Remedy& remedy : plan_) {
      const auto is_it = [&](const Remedy& tried) { return is_same_fault(tried, remedy); };
      if (std::ranges::none_of(report_.remedies, is_it))
        report_.remedies.push_back(std::move(remedy));
    }
    report_.has_changed = mender_.has_changed();
    if (mender_.has_edited_variables()) report_.notes.push_back(msg("mend.new_terminal"));
    const bool needs_variables = std::ranges::any_of(report_.remedies, [](const Remedy& remedy) {
      return std::ranges::any_of(remedy.steps, [](const RemedyStep& one) {
        return one.status == Status::left && !one.step.variable.empty();
      });
    });
    if (needs_variables) report_.notes.push_back(msg("mend.run_fixed"));
    if (report_.remedies.empty()) return;
    report_.notes.push_back(report_.has_changed ? msg("mend.undo_hint") : msg("mend.unchanged"));
  }

  Site& site_;
  const Wish& wish_;
  const Operator& user_;
  Mender mender_;
  Snapshot machine_;
  std::vector<Remedy> plan_;  ///< For the machine as it is now, without what was tried.
  std::vector<Remedy> approved_;
  FixReport report_;
};

}  // namespace

Result<FixReport> run_course(Site& site, const Wish& wish, const Operator& user) {
  return Course(site, wish, user).run();
}

}  // namespace accelup::fix
