#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "report/fact_sheet.hpp"
#include "report/text.hpp"

// What many machines said, summed up.
namespace accelup::fleet {

enum class Action : uint8_t { doctor, verify, devices };

enum class State : uint8_t {
  answered,
  down,
  busy,  ///< Slurm could not start a job there at once.
  timed_out,
  unreadable,   ///< It printed something that is no report.
  failed,       ///< accelup is not there, or could not do the job.
  unallocated,  ///< The job was given none of its GPUs.
};

struct Silence {
  State state = State::down;
  Message why;
};

struct NodeDevice {
  std::string vendor;
  std::optional<uint64_t> index;
  std::optional<std::string> name;
  std::optional<std::string> arch;
  std::optional<std::string> driver;
  std::optional<std::string> driver_cuda;
  std::optional<uint64_t> memory_bytes;
  std::optional<uint64_t> memory_used_bytes;
  std::optional<uint64_t> load_percent;
  std::optional<uint64_t> temperature_celsius;
  std::optional<uint64_t> power_milliwatts;
};

struct Node {
  std::string name;
  std::optional<Silence> silence;
  bool is_fine = true;  ///< What the command's own exit status would say there.
  size_t group = 0;
  std::vector<size_t> causes;
  std::vector<NodeDevice> devices;  ///< For `devices`.
  std::array<size_t, 3> checks{};   ///< For `verify`: how many passed, failed and were skipped.
};

/// Places in `Report::nodes`, in order.
using Members = std::vector<size_t>;

struct Difference {
  std::string fact;  ///< In English.
  std::string label;
  std::optional<std::string> here;
  std::optional<std::string> there;
};

/// Nodes whose facts are all the same.
struct Group {
  Members nodes;
  std::vector<NamedFact> main_facts;
  /// The most alike of the groups that are at least as large.
  std::optional<size_t> compared_with;
  bool is_odd = false;
  std::vector<Difference> differences;
  size_t more_differences = 0;
};

struct Remark {
  std::string text;
  Members nodes;
};

/// The findings of one id and severity, on every node that has one.
struct Cause {
  Finding example;  ///< As on the first node of the first wording.
  Members nodes;
  std::vector<Remark> wordings;  ///< The commonest first.
};

struct Report {
  Action action = Action::doctor;
  std::vector<Node> nodes;
  std::vector<Group> groups;  ///< The largest first.
  std::vector<Cause> causes;  ///< The most severe first, and then the most widespread.
  /// What is amiss and is no finding, such as a check that could not run.
  std::vector<Remark> troubles;

  [[nodiscard]] size_t answered() const;
  [[nodiscard]] size_t count(const Node& node, Severity severity) const;
  /// Strictly, warnings and odd nodes count against it too.
  [[nodiscard]] bool is_fine(bool is_strict) const;
  /// `gpu[01-04,07]`
  [[nodiscard]] std::string names_of(const Members& members) const;
};

std::string name_of(Action action);
std::string name_of(State state);

// What the text and the page say alike.
Message headline_of(const Report& report);
Message title_of(const Report& report, size_t group);
Message nodes_counted(size_t count);
std::string value_of(const Group& group, std::string_view fact);
std::vector<std::string> device_headings();
std::vector<std::string> cells_of(const Node& node, const NodeDevice& device);

std::string as_text(const Report& report, text::Style style);
/// With `failure` it is the document of exit status 2.
std::string as_json(const Report& report, const std::optional<Error>& failure);
/// One page that loads nothing else.
std::string as_html(const Report& report);

}  // namespace accelup::fleet
