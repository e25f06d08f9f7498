#include <map>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/fleet.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace accelup::fleet {
namespace {

/// The report fits a few screens however large the fleet, unless all of it is asked for.
class Writer {
 public:
  Writer(const Report& report, text::Style style)
      : report_(&report), style_(style), page_(style.has_colour) {}

  std::string run() {
    page_.add(headline_of(*report_), Tone::bold).end_line();
    add_groups();
    if (report_->action == Action::devices) add_devices();
    for (const Cause& cause : report_->causes) add_cause(cause);
    if (!report_->troubles.empty()) page_.gap().add(msg("fleet.troubles"), Tone::red).end_line();
    add_remarks(report_->troubles, 0, 20);
    add_silent();
    return page_.text();
  }

 private:
  [[nodiscard]] size_t shown(size_t all, size_t most) const {
    return style_.is_verbose ? all : std::min(all, most);
  }

  void add_more(size_t count, std::string_view indent = "  ") {
    if (count > 0)
      page_.add(indent)
          .add(msg("fleet.more", {{"count", std::to_string(count)}}), Tone::dim)
          .end_line();
  }

  [[nodiscard]] std::string names(const Members& members) const {
    constexpr size_t widest = 160;
    std::string all = report_->names_of(members);
    if (style_.is_verbose || all.size() <= widest || members.size() == 1) return all;
    return all.substr(0, all.rfind(',', widest)) + ",...";
  }

  void add_groups() {
    const size_t count = shown(report_->groups.size(), 20);
    for (size_t index = 0; index < count; ++index) {
      const Group& group = report_->groups[index];
      page_.gap()
          .add(title_of(*report_, index), group.is_odd ? Tone::yellow : Tone::bold)
          .add(msg("joint.colon"))
          .add_as_is(names(group.nodes))
          .end_line();
      std::vector<std::vector<std::string>> rows;
      if (!group.compared_with) {
        for (const NamedFact& fact : group.main_facts) rows.push_back({fact.label, fact.value});
        page_.table(rows, "  ");
        continue;
      }
      const std::string none = words(msg("fleet.none"));
      for (size_t line = 0; line < shown(group.differences.size(), 8); ++line) {
        const Difference& difference = group.differences[line];
        rows.push_back(
            {difference.label, difference.here.value_or(none),
             words(msg("fleet.group_has", {{"number", std::to_string(*group.compared_with + 1)},
                                           {"value", difference.there.value_or(none)}}))});
      }
      page_.table(rows, "  ");
      add_more(group.differences.size() + group.more_differences - rows.size());
    }
    if (count < report_->groups.size()) page_.gap();
    add_more(report_->groups.size() - count, "");
  }

  void add_devices() {
    std::vector<std::vector<std::string>> rows{device_headings()};
    size_t count = 0;
    for (const Node& node : report_->nodes) {
      for (const NodeDevice& device : node.devices) {
        ++count;
        if (shown(count, 256) == count) rows.push_back(cells_of(node, device));
      }
    }
    if (count > 0) page_.gap().table(rows);
    add_more(count + 1 - rows.size(), "");
  }

  void add_remarks(const std::vector<Remark>& remarks, size_t first, size_t most) {
    const size_t end = shown(remarks.size(), most);
    for (size_t index = first; index < end; ++index) {
      page_.add("  ")
          .add_as_is(names(remarks[index].nodes))
          .add(msg("joint.colon"))
          .add(remarks[index].text)
          .end_line();
    }
    add_more(remarks.size() - end);
  }

  void add_cause(const Cause& cause) {
    Finding finding = cause.example;
    const Members& alike = cause.wordings.front().nodes;
    finding.evidence.insert(finding.evidence.begin(),
                            msg("fleet.on_nodes", {{"nodes", words(nodes_counted(alike.size()))},
                                                   {"names", names(alike)}}));
    text::add_finding(page_, finding);
    add_remarks(cause.wordings, 1, 5);
  }

  /// Nodes that are silent for the same reason share their line.
  void add_silent() {
    std::vector<Remark> remarks;
    std::map<std::string, size_t> places;
    for (size_t index = 0; index < report_->nodes.size(); ++index) {
      const auto& silence = report_->nodes[index].silence;
      if (!silence) continue;
      const auto [place, is_new] = places.emplace(words(silence->why), remarks.size());
      if (is_new) remarks.push_back({place->first});
      remarks[place->second].nodes.push_back(index);
    }
    if (!remarks.empty()) page_.gap().add(msg("fleet.silent"), Tone::red).end_line();
    add_remarks(remarks, 0, 100);
  }

  const Report* report_;
  text::Style style_;
  Page page_;
};

}  // namespace

std::string as_text(const Report& report, text::Style style) { return Writer(report, style).run(); }

}  // namespace accelup::fleet
