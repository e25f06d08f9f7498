#include "solver/many.hpp"

#include <algorithm>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "machine/ascend.hpp"
#include "rules/evidence.hpp"
#include "solver/answer.hpp"

namespace accelup {
namespace {

using solver::Pick;
using solver::Picks;
using solver::Problem;

struct Member {
  const Sample* sample;
  Problem problem;
};
using Members = std::vector<Member>;

bool has_accelerator(const fit::Target& target) {
  return !target.gpus.empty() || !target.others.empty() || target.other_vendor;
}

/// A login node has a say through its Python and glibc, but not through its built-in graphics.
void forget_built_in_graphics(Members& members) {
  const auto is_minor = [](const Member& member) {
    const auto& device = member.problem.target.other_vendor;
    return device && device->is_integrated;
  };
  const auto only_assists = [&](const Member& member) {
    return is_minor(member) || !has_accelerator(member.problem.target);
  };
  if (std::ranges::all_of(members, only_assists)) return;
  for (Member& member : members) {
    if (!only_assists(member)) continue;
    fit::Target& target = member.problem.target;
    target.other_vendor.reset();
    target.others.clear();
    target.lacks_ascend = false;
  }
}

/// NVIDIA's come first, since only their builds object to another vendor. Then the oldest driver.
auto rank_of(const Member& member) {
  const fit::Target& target = member.problem.target;
  const auto driver = target.driver_cuda ? target.driver_cuda : target.ascend_driver;
  return std::tuple(!has_accelerator(target), target.gpus.empty(), !driver, driver, target.driver);
}

/// The problem of the member at `index`, with the others as its peers.
Problem shared_problem(const Members& members, size_t index) {
  Problem problem = members[index].problem;
  for (size_t other = 0; other < members.size(); ++other) {
    if (other == index) continue;
    const Problem& theirs = members[other].problem;
    problem.peers.push_back(theirs.target);
    if (has_accelerator(theirs.target) && theirs.installed_cann != problem.installed_cann)
      problem.installed_cann.reset();
  }
  return problem;
}

/// Whether the two would mean different builds by the same specs, as ROCm's and CUDA's PyTorch.
bool are_of_other_stacks(const Problem& one, const Problem& other) {
  if (!has_accelerator(other.target)) return false;
  const auto major_of = [](const Problem& problem) {
    return problem.matched_cuda.value_or(Version{0}).major_number();
  };
  const auto differs = [&](catalog::Product product) {
    const bool is_named = std::ranges::any_of(one.specs, [&](const Spec& spec) {
      return catalog::product_named(spec.name) == product && !spec.variant().empty();
    });
    return !is_named && one.backend_for(product) != other.backend_for(product);
  };
  const auto products = one.products();
  return products != other.products() || major_of(one) != major_of(other) ||
         std::ranges::any_of(products, differs);
}

std::optional<Picks> search_all(const Members& members) {
  const auto differs = [&](const Member& member) {
    return are_of_other_stacks(members.front().problem, member.problem);
  };
  return std::ranges::any_of(members, differs) ? std::nullopt
                                               : solver::search(shared_problem(members, 0));
}

Message on_nodes(const std::string& names, Message message) {
  return msg("fleet.for_nodes", {{"names", names}}).because(std::move(message));
}

Plan plan_for_member(const Members& members, size_t index, Picks picks, const Request& request) {
  const Problem problem = shared_problem(members, index);
  for (Pick& pick : picks) {
    if (index > 0) pick.build = solver::counterpart_on(pick.build, problem.target);
    pick.fit = fit::assess(*pick.build, problem.target);
  }
  return solver::plan_of(*members[index].sample->machine, request, problem, picks);
}

/// The plan of each member that computes. The first gets the notes of all.
std::vector<SamplePlan> shared_plans(const Members& members, const Picks& picks,
                                     const Request& request) {
  std::vector<SamplePlan> plans;
  std::vector<std::pair<Message, std::vector<std::string>>> notes;
  std::optional<Choice> compiler;
  const auto is_compiler = [](const Choice& choice) { return choice.name == "gcc"; };
  for (size_t index = 0; index < members.size(); ++index) {
    Plan own = plan_for_member(members, index, picks, request);
    if (const Choice* gcc = first_where(own.packages, is_compiler)) compiler = *gcc;
    if (index > 0 && !has_accelerator(members[index].problem.target)) continue;
    for (Message& note : std::exchange(own.notes, {})) {
      auto* known = first_where(notes, [&](auto& other) { return other.first == note; });
      if (known == nullptr)
        known = &notes.emplace_back(std::move(note), std::vector<std::string>());
      known->second.push_back(members[index].sample->names);
    }
    plans.push_back({members[index].sample, std::move(own)});
  }
  for (SamplePlan& one : plans) {
    if (compiler && std::ranges::none_of(one.plan.packages, is_compiler))
      one.plan.packages.push_back(*compiler);
  }
  for (auto& [note, names] : notes) {
    plans.front().plan.notes.push_back(names.size() == plans.size()
                                           ? std::move(note)
                                           : on_nodes(join(names, ","), std::move(note)));
  }
  return plans;
}

/// Each has a plan of its own. What remains are the fewest that have none together.
Conflict conflict_among(Members members, const Request& request) {
  for (size_t index = members.size(); index-- > 0 && members.size() > 2;) {
    Members fewer = members;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(index));
    if (!search_all(fewer)) members = std::move(fewer);
  }
  Conflict conflict;
  for (const Spec& spec : request.specs) conflict.clash.push_back(spec.text());
  const std::string specs = join(conflict.clash, " + ");
  std::vector<std::string> names;
  for (const Member& member : members) {
    names.push_back(member.sample->names);
    std::vector<std::string> labels;
    std::vector<Message> objections;
    for (const Pick& pick : solver::search(member.problem).value_or(Picks())) {
      labels.push_back(fit::label_of(*pick.build));
      for (const Member& other : members) {
        const fit::Target& target = other.problem.target;
        const auto& there = *solver::counterpart_on(pick.build, target);
        if (const auto obstacle = fit::assess(there, target).obstacle) {
          objections.push_back(
              on_nodes(other.sample->names, fit::explain(*obstacle, there, target)));
        }
      }
    }
    conflict.evidence.push_back(msg(
        "fleet.alone_takes", {{"names", member.sample->names}, {"builds", join(labels, ", ")}}));
    append(conflict.evidence, std::move(objections));
    conflict.ways_out.push_back(
        msg("fleet.plan_apart",
            {{"names", member.sample->names}, {"path", shell_quoted(member.sample->path)}}));
  }
  conflict.message = msg("fleet.no_shared_plan", {{"specs", specs}, {"names", join(names, " + ")}});
  append(conflict.clash, std::move(names));
  return conflict;
}

}  // namespace

std::string plan_key(const Snapshot& machine, const Request& request) {
  const Problem problem = solver::problem_of(machine, request);
  const fit::Target& target = problem.target;
  std::set<std::string> parts;
  for (const fit::Gpu& gpu : target.gpus)
    parts.insert(gpu.label + " " + std::to_string(gpu.capability));
  for (const Device& device : target.others) parts.insert(describe(device));
  for (const Compiler& compiler : machine.compilers)
    parts.insert(compiler.path + " " + text_of(compiler.version));
  if (machine.ascend) {
    if (const Cann* cann = active_cann(machine)) parts.insert(cann->script.value_or(""));
    for (const AscendKit& nnal : machine.ascend->nnal)
      parts.insert(nnal.home + " " + text_of(nnal.version));
  }
  std::vector<std::string> key(parts.begin(), parts.end());
  for (const auto& version :
       {target.ascend_driver, target.npu_driver, target.driver, target.driver_cuda, target.python,
        target.glibc, problem.matched_cuda, problem.installed_torch, problem.installed_torch_cuda,
        problem.installed_cann, problem.active_toolkit}) {
    key.push_back(text_of(version));
  }
  key.push_back(std::to_string(static_cast<int>(target.os)) + (target.is_arm ? " arm" : ""));
  return join(key, "\n");
}

SharedSolution solve_for_all(const std::vector<Sample>& samples, const Request& request) {
  Members members;
  for (const Sample& sample : samples)
    members.push_back({&sample, solver::problem_of(*sample.machine, request)});
  forget_built_in_graphics(members);
  std::ranges::stable_sort(members, {}, rank_of);
  const bool can_match = !request.matches_python || members.front().problem.matched_cuda;
  if (const auto picks = can_match ? search_all(members) : std::nullopt)
    return shared_plans(members, *picks, request);
  for (const Member& member : members) {
    const bool computes = &member == &members.front() || has_accelerator(member.problem.target);
    if (!computes && solver::search(member.problem)) continue;
    Solution own = computes ? solve(*member.sample->machine, request)
                            : Solution(solver::describe_conflict(member.problem));
    if (auto* conflict = std::get_if<Conflict>(&own)) {
      conflict->evidence.push_back(msg("fleet.holds_for", {{"names", member.sample->names}}));
      return std::move(*conflict);
    }
  }
  return conflict_among(std::move(members), request);
}

}  // namespace accelup
