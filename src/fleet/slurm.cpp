#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "fleet/answers.hpp"
#include "fleet/engines.hpp"
#include "fleet/slurm_nodes.hpp"

namespace accelup::fleet {
namespace {

using namespace std::chrono_literals;

std::optional<Silence> why_not_asked(const SlurmNode& node, bool is_ours) {
  if (!is_ours && !node.is_partition_up)
    return Silence{State::down, msg("fleet.partition_closed", {{"name", node.partition}})};
  const bool is_down = starts_with_any(node.state, {"down", "fail", "future", "inval", "unk"}) ||
                       contains(node.state, "*");
  // A job would wait for such a node, or power it up.
  const bool is_closed = starts_with_any(node.state, {"drain", "maint", "reboot", "power"}) ||
                         contains_any(node.state, {"~", "%"});
  if (!is_down && (is_ours || !is_closed)) return std::nullopt;
  const Message state = msg("fleet.slurm_state", {{"state", node.state}});
  return Silence{State::down, is_one_of(node.reason, {"", "none"})
                                  ? state
                                  : state.because(as_said(node.reason))};
}

/// Those that shape the job's own steps, and would not fit one task on one node.
bool shapes_steps(std::string_view variable) {
  const std::string_view name = before(variable, "_HET_GROUP_");
  return is_one_of(name,
                   {"SLURM_NPROCS", "SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_GPUS_PER_SOCKET",
                    "SLURM_TRES_PER_TASK", "SLURM_TRES_BIND", "SLURM_GPU_BIND", "SLURM_LABELIO",
                    "SLURM_DISTRIBUTION", "SLURM_HOSTFILE", "SLURM_STEP_GPUS", "SLURM_STDINMODE",
                    "SLURM_STDOUTMODE", "SLURM_STDERRMODE"}) ||
         starts_with_any(name, {"SLURM_NTASKS", "SLURM_CPU_BIND", "SLURM_MEM_BIND"});
}

bool chooses_gpus(const Errand& errand) {
  return std::ranges::any_of(errand.engine_words, [](auto& word) {
    return starts_with_any(word, {"--gres", "--gpus", "-G"});
  });
}

/// What a job of its own asks for.
std::vector<std::string> job_flags(const SlurmNode& node, const Errand& errand) {
  const auto wait = std::clamp<std::chrono::seconds>(
      std::chrono::floor<std::chrono::seconds>(errand.limit / 2), 1s, 10s);
  std::vector<std::string> flags{
      "--partition=" + node.partition, "--immediate=" + std::to_string(wait.count()),
      "--time=" + std::to_string(std::chrono::ceil<std::chrono::minutes>(errand.limit).count())};
  const uint64_t gpus =
      errand.needs_devices ? node.gpus : node.gpus - std::min(node.gpus, node.gpus_in_use);
  if (gpus > 0 && !chooses_gpus(errand)) flags.push_back("--gres=gpu:" + std::to_string(gpus));
  return flags;
}

class Engine {
 public:
  Engine(Host host, Route route, std::shared_ptr<Courier> courier)
      : host_(std::move(host)), route_(std::move(route)), courier_(std::move(courier)) {
    append(route_.words, {"--nodes=1", "--ntasks=1", "--job-name=" + courier_->name(), "--mpi=none",
                          "--export=ALL", "--quiet"});
    std::erase_if(route_.variables, [](auto& variable) { return shapes_steps(variable.first); });
    // Lets it run beside the job's other steps. As a flag it would be refused before Slurm 20.11.
    if (is_in_job()) route_.variables["SLURM_OVERLAP"] = "1";
  }

  [[nodiscard]] Reply ask(const std::string& name, const SlurmNode& node) const {
    const Errand& errand = courier_->errand();
    if (auto silence = why_not_asked(node, is_in_job())) return *silence;
    // Without cgroups it would see the GPUs of other jobs.
    if (errand.needs_devices && node.gpus > 0 && node.gpus_of_job == 0U)
      return Silence{State::unallocated, msg("fleet.unallocated")};
    Route route = route_;
    if (!is_in_job()) append(route.words, job_flags(node, errand));
    if (node.gpus_of_job > 0U && !node.steps_inherit_gpus && !chooses_gpus(errand)) {
      route.words.push_back("--gpus=" + std::to_string(node.gpus_of_job.value_or(0)));
    }
    if (node.part) route.words.push_back("--het-group=" + std::to_string(*node.part));
    append(route.words, errand.engine_words);
    append(route.words, {"--nodelist=" + name, "/bin/sh", "-c", bootstrap});
    Reply reply = courier_->run(route);
    // An srun that waits for a frozen slurmd heeds no signal, and its job would keep the node.
    if (!reply && reply.error().state == State::timed_out && !is_in_job()) {
      static_cast<void>(
          ask_slurm(host_, {"scancel", "--name=" + courier_->name(), "--nodelist=" + name}));
    }
    return reply;
  }

 private:
  [[nodiscard]] bool is_in_job() const { return host_.variable("SLURM_JOB_ID").has_value(); }

  Host host_;
  Route route_;
  std::shared_ptr<Courier> courier_;
};

}  // namespace

Result<Contacts> contacts_by_slurm(const Host& host, const std::optional<std::string>& partition,
                                   const std::shared_ptr<Courier>& courier) {
  const auto srun = host.find_program("srun");
  if (!srun) return Error{msg("fleet.no_engine", {{"name", "srun"}}), msg("fleet.slurm_hint")};
  const auto job = host.variable("SLURM_JOB_ID");
  if (job && partition) return Error{msg("fleet.partition_in_job")};
  const auto cluster = job ? look_at_job(host, *job) : look_at_cluster(host, partition);
  if (!cluster) return cluster.error();
  if (cluster->empty())
    return Error{partition ? msg("fleet.empty_partition", {{"name", *partition}})
                           : msg("fleet.no_slurm_nodes")};
  const auto engine =
      std::make_shared<const Engine>(host, Route{{*srun}, host.variables, true}, courier);
  Contacts contacts;
  for (const auto& node : *cluster) {
    contacts.push_back(
        {node.first, [engine, node] { return engine->ask(node.first, node.second); }});
  }
  return contacts;
}

}  // namespace accelup::fleet
