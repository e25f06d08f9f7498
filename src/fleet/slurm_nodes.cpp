#include "fleet/slurm_nodes.hpp"

#include "base/lists.hpp"
#include "base/node_names.hpp"
#include "base/text.hpp"
#include "fleet/answers.hpp"

namespace accelup::fleet {
namespace {

/// From `gpu:a100:4(S:0,1),gpu:t4:2,mps:200`.
uint64_t gpus_in(std::string_view resources) {
  std::string plain;
  for (; !resources.empty(); resources = after(resources, ")")) plain += before(resources, "(");
  uint64_t count = 0;
  for (const std::string_view resource : split(plain, ",")) {
    const auto parts = split(resource, ":");
    if (!parts.empty() && parts.front() == "gpu") count += parse_number(parts.back()).value_or(1);
  }
  return count;
}

Result<Cluster> list_nodes(const Host& host, std::vector<std::string> narrowing) {
  std::vector<std::string> words{
      "sinfo", "--Node", "--noheader",
      "--Format=NodeList:256,StateLong:40,Partition:128,Gres:512,GresUsed:512,Reason:200"};
  append(words, std::move(narrowing));
  const auto listing = ask_slurm(host, std::move(words));
  if (!listing) return listing.error();
  Cluster cluster;
  for (const std::string_view line : lines_of(*listing)) {
    const auto cells = split(line, " ");
    if (cells.size() < 5) continue;
    SlurmNode node{std::string(cells[1]), std::string(trim(cells[2], "*")), gpus_in(cells[3]),
                   gpus_in(cells[4]), join({cells.begin() + 5, cells.end()}, " ")};
    // Of a node's several partitions, the default one is the likeliest to be open to the user.
    if (cells[2].ends_with('*')) cluster.nodes.erase(std::string(cells[0]));
    cluster.nodes.emplace(cells[0], std::move(node));
  }
  return cluster;
}

/// From lines such as `Nodes=n[2-3] CPU_IDs=0 Mem=0 GRES=gpu:2(IDX:0-1)`.
void read_allotment(std::string_view job, Cluster& cluster) {
  for (const std::string_view whole : lines_of(job)) {
    const std::string_view line = trim(whole);
    cluster.steps_inherit_gpus |= line.starts_with("TresPerNode=") && contains(line, "gpu");
    if (!line.starts_with("Nodes=") || !contains(line, " GRES=")) continue;
    for (const std::string& name :
         expand_names(before(after(line, "="), " ")).value_or(std::vector<std::string>())) {
      const auto node = cluster.nodes.find(name);
      if (node != cluster.nodes.end()) node->second.gpus_of_job = gpus_in(after(line, " GRES="));
    }
  }
}

}  // namespace

Result<std::string> ask_slurm(const Host& host, std::vector<std::string> words) {
  const Message::Arguments name{{"name", words.front()}};
  const auto program = host.find_program(words.front());
  if (!program) return Error{msg("fleet.no_engine", name), msg("fleet.slurm_hint")};
  words.front() = *program;
  Command command{
      .words = std::move(words), .variables = host.variables, .limit = std::chrono::seconds(30)};
  // They would change the format, or narrow what is meant.
  std::erase_if(command.variables, [](auto& variable) {
    return starts_with_any(variable.first, {"SINFO_", "SCANCEL_"});
  });
  auto finished = run_program(command);
  if (!finished) return finished.error();
  if (finished->is_success) return std::move(finished->output);
  const auto lines = lines_of(finished->errors);
  const Message failure = msg("fleet.slurm_silent", name);
  return Error{lines.empty() ? failure : failure.because(as_said(lines.back())),
               msg("fleet.slurm_hint")};
}

Result<Cluster> look_at_cluster(const Host& host, const std::optional<std::string>& partition) {
  return list_nodes(
      host, partition ? std::vector{"--partition=" + *partition} : std::vector<std::string>());
}

Result<Cluster> look_at_job(const Host& host, const std::string& job) {
  const auto list =
      host.variable(host.variable("SLURM_JOB_NODELIST") ? "SLURM_JOB_NODELIST" : "SLURM_NODELIST");
  if (!list) return Error{msg("fleet.no_node_list"), msg("fleet.slurm_hint")};
  auto cluster = list_nodes(host, {"--all", "--nodes=" + *list});
  if (!cluster) return cluster;
  const auto details = ask_slurm(host, {"scontrol", "--details", "show", "job", job});
  if (!details) return details.error();
  read_allotment(*details, *cluster);
  return cluster;
}

}  // namespace accelup::fleet
