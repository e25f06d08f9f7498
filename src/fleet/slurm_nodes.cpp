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
  std::vector<std::string> words{"sinfo", "--Node", "--noheader",
                                 "--Format=NodeList:256,StateLong:40,Partition:128,Gres:512,"
                                 "GresUsed:512,Available:20,Reason:200"};
  append(words, std::move(narrowing));
  const auto listing = ask_slurm(host, std::move(words));
  if (!listing) return listing.error();
  Cluster cluster;
  for (const std::string_view line : lines_of(*listing)) {
    const auto cells = split(line, " ");
    if (cells.size() < 6) continue;
    SlurmNode node{std::string(cells[1]),
                   std::string(trim(cells[2], "*")),
                   gpus_in(cells[3]),
                   gpus_in(cells[4]),
                   join({cells.begin() + 6, cells.end()}, " "),
                   cells[5] == "up"};
    // Of a node's several partitions, the default one is the likeliest to be open to the user.
    const auto [place, is_new] = cluster.emplace(cells[0], node);
    if (node.is_partition_up && (cells[2].ends_with('*') || !place->second.is_partition_up))
      place->second = std::move(node);
  }
  return cluster;
}

/// From lines such as `Nodes=n[2-3] CPU_IDs=0 Mem=0 GRES=gpu:2(IDX:0-1)`.
void read_allotment(std::string_view job, Cluster& cluster) {
  const bool is_by_node = contains(before(after(job, "TresPerNode="), "\n"), "gpu");
  for (const std::string_view whole : lines_of(job)) {
    const std::string_view line = trim(whole);
    if (!line.starts_with("Nodes=") || !contains(line, " GRES=")) continue;
    for (const std::string& name :
         expand_names(before(after(line, "="), " ")).value_or(std::vector<std::string>())) {
      const auto node = cluster.find(name);
      if (node == cluster.end()) continue;
      node->second.gpus_of_job = gpus_in(after(line, " GRES="));
      node->second.steps_inherit_gpus = is_by_node;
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
  const auto parts = parse_number(host.variable("SLURM_HET_SIZE").value_or(""));
  Cluster cluster;
  for (uint64_t part = 0; part < parts.value_or(1); ++part) {
    const std::string ending = parts ? "_HET_GROUP_" + std::to_string(part) : "";
    auto list = host.variable("SLURM_JOB_NODELIST" + ending);
    if (!list) list = host.variable("SLURM_NODELIST" + ending);
    if (!list) return Error{msg("fleet.no_node_list"), msg("fleet.slurm_hint")};
    auto nodes = list_nodes(host, {"--all", "--nodes=" + *list});
    const auto details = nodes ? ask_slurm(host, {"scontrol", "--details", "show", "job",
                                                  parts ? job + "+" + std::to_string(part) : job})
                               : nodes.error();
    if (!details) return details.error();
    read_allotment(*details, *nodes);
    for (auto& [name, node] : *nodes) node.part = parts ? std::optional(part) : std::nullopt;
    cluster.merge(*nodes);
  }
  return cluster;
}

}  // namespace accelup::fleet
