#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/host.hpp"
#include "host/programs.hpp"

// What Slurm says of its nodes.
namespace accelup::fleet {

struct SlurmNode {
  std::string state;  ///< With its marks: `idle~`, `down*`.
  std::string partition;
  uint64_t gpus = 0;
  uint64_t gpus_in_use = 0;
  std::string reason;
  bool is_partition_up = true;
  std::optional<uint64_t> gpus_of_job;
  /// The job asked for its GPUs by the node, so each of its steps gets them without asking.
  bool steps_inherit_gpus = false;
  std::optional<uint64_t> part;  ///< Of a heterogeneous job.
};

using Cluster = std::map<std::string, SlurmNode>;

Result<Cluster> look_at_cluster(const Host& host, const std::optional<std::string>& partition);
/// Under `sbatch`, `salloc` or `srun`.
Result<Cluster> look_at_job(const Host& host, const std::string& job);

/// Runs one of Slurm's programs, under a time limit.
Result<std::string> ask_slurm(const Host& host, std::vector<std::string> words);

}  // namespace accelup::fleet
