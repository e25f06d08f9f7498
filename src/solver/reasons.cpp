// Why each build was chosen: most often, what is wrong with the next newer one.
#include "base/lists.hpp"
#include "catalog/cuda.hpp"
#include "rules/evidence.hpp"
#include "solver/answer.hpp"
#include "solver/ascend.hpp"

namespace accelup::solver {
namespace {

/// The builds of the first allowed release after the chosen one, the nearest CUDA first.
std::vector<const PackageBuild*> next_release(const std::vector<const PackageBuild*>& allowed,
                                              const PackageBuild& chosen) {
  std::vector<const PackageBuild*> next;
  for (const PackageBuild* build : allowed) {
    if (!is_earlier(chosen.product, chosen.version, build->version) ||
        (build->is_preview && !chosen.is_preview)) {
      continue;
    }
    if (next.empty() || is_same_release(chosen.product, build->version, next.front()->version)) {
      next.push_back(build);
    }
  }
  std::ranges::stable_sort(next, {}, [&](const PackageBuild* build) {
    return !build->cuda || !chosen.cuda ||
           build->cuda->major_number() != chosen.cuda->major_number();
  });
  return next;
}

std::optional<Message> what_rules_out(const PackageBuild& newer, const Problem& problem,
                                      const Picks& picks) {
  for (size_t index = 0; index <= problem.peers.size(); ++index) {
    const fit::Target& target = index == 0 ? problem.target : problem.peers[index - 1];
    const PackageBuild& there = index == 0 ? newer : *counterpart_on(&newer, target);
    const fit::Assessment assessment = fit::assess(there, target);
    if (const auto objection = assessment.obstacle ? assessment.obstacle : assessment.doubt) {
      return msg("reason.newest_that_fits").because(fit::explain(*objection, there, target));
    }
  }
  for (const Pick& other : picks) {
    if (other.build->product == newer.product) continue;
    if (const Clash clash = clash_between(newer, *other.build); clash != Clash::none) {
      return msg("reason.newest_that_pairs").because(explain(clash, newer, *other.build));
    }
  }
  if (is_unavailable(problem, newer)) return msg("reason.newest_in_source");
  return std::nullopt;
}

Message why_preferred(const Pick& pick, const PackageBuild& newer, const Problem& problem,
                      const Picks& picks) {
  const PackageBuild& chosen = *pick.build;
  const fit::Target& target = problem.target;
  if (chosen.product == Product::cuda) {
    const PackageBuild* framework = leading_framework(picks);
    if (!fit::assess(newer, target).is_fully_supported) {
      const Message::Arguments arguments{{"driver", text_of(target.driver)}};
      return pick.fit.is_fully_supported ? msg("reason.driver_in_full", arguments)
                                         : msg("reason.nearest_to_driver", arguments);
    }
    if (framework == nullptr) return msg("reason.last_driver_in_full");
    return msg("reason.frameworks_cuda", {{"framework", fit::label_of(*framework)}});
  }
  if (chosen.product == Product::torch && problem.installed_torch == chosen.version) {
    return msg("reason.installed");
  }
  if (chosen.product == Product::cann && target.ascend_driver) {
    return msg("ascend_plan.for_driver", {{"driver", target.ascend_driver->text()}});
  }
  if (is_from_huawei(chosen.product)) return msg("reason.newest_that_pairs");
  if (is_framework(chosen.product)) {
    return assess_everywhere(newer, problem).jit_gpu ? msg("reason.machine_code")
                                                     : msg("reason.usual_index");
  }
  if (target.os == Os::windows && !newer.has_windows_download) return msg("reason.has_download");
  return msg("reason.newest_for_cuda", {{"cuda", text_of(chosen.cuda)}});
}

}  // namespace

Message reason_for(const Pick& pick, const Problem& problem, const Picks& picks) {
  const PackageBuild& chosen = *pick.build;
  const std::string name = name_of(chosen.product);
  if (chosen.product == Product::cuda && problem.matched_cuda) {
    return msg("reason.matches_python", {{"version", text_of(problem.installed_torch)},
                                         {"cuda", problem.matched_cuda->text()}});
  }
  if (chosen.product == Product::cudnn && !problem.asks_for(name)) {
    return msg("reason.needed_by", {{"build", fit::label_of(*build_of(picks, Product::tensorrt))}});
  }
  if (is_of_ascend(chosen.product) || build_of(picks, Product::torch_npu) != nullptr) {
    if (auto reason = ascend_reason(pick, problem, picks)) return *reason;
  }
  const auto allowed = allowed_builds(problem, chosen.product);
  const auto next = next_release(allowed, chosen);
  if (next.empty()) {
    if (std::ranges::all_of(allowed, [&](auto* build) {
          return is_same_release(chosen.product, build->version, chosen.version);
        })) {
      return msg("reason.asked");
    }
    const Spec* limit = first_where(problem.specs, [&](const Spec& spec) {
      return catalog::product_named(spec.name) == chosen.product && !spec.versions.empty();
    });
    if (limit != nullptr) return msg("reason.newest_of", {{"spec", limit->text()}});
    if (chosen.product == Product::cuda && problem.target.driver) {
      return msg("reason.newest_and_in_full", {{"driver", problem.target.driver->text()}});
    }
    return msg("reason.newest");
  }
  // One of its builds may have been possible and lost on preference alone.
  for (const PackageBuild* newer : next) {
    if (!what_rules_out(*newer, problem, picks)) return why_preferred(pick, *newer, problem, picks);
  }
  const PackageBuild& newer = *next.front();
  if (chosen.product == Product::cuda && pick.fit.is_fully_supported) {
    const auto obstacle = fit::assess(newer, problem.target).obstacle;
    if (obstacle && obstacle->kind == fit::Objection::Kind::driver) {
      return msg("reason.driver_in_full", {{"driver", text_of(problem.target.driver)}});
    }
  }
  return what_rules_out(newer, problem, picks).value();
}

}  // namespace accelup::solver
