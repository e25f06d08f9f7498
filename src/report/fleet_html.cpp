#include "base/encoding.hpp"
#include "base/text.hpp"
#include "catalog/embedded.hpp"
#include "report/findings.hpp"
#include "report/fleet.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace accelup::fleet {
namespace {

using Cells = std::vector<std::string>;

/// All that nodes say goes through here, and none of it goes into a script or a style.
std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(with_names_decoded(text))) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += c;
    }
  }
  return safe;
}

std::string escaped(const Message& message) { return escaped(words(message)); }

std::string element(const std::string& tag, const std::string& inside) {
  return "<" + tag + ">" + inside + "</" + std::string(before(tag, " ")) + ">\n";
}

/// `marks` are the filters that the row passes.
std::string row(const Cells& cells, const std::string& marks = {}) {
  std::string inside;
  for (const std::string& cell : cells) inside.append("<td>").append(escaped(cell)).append("</td>");
  return element(marks.empty() ? "tr" : "tr class=\"" + marks + "\"", inside);
}

std::string table(const std::string& tag, const Cells& headings, const std::string& rows) {
  std::string head;
  for (const std::string& heading : headings)
    head += element("th", element("button", escaped(heading)));
  return element(tag, element("thead", element("tr", head)) + element("tbody", rows));
}

std::string marks_of(const Report& report, const Node& node) {
  if (node.silence) return "all silent";
  std::string marks = node.is_fine ? "all fine" : "all faulty";
  if (report.count(node, Severity::warning) > 0) marks += " warned";
  return report.groups[node.group].is_odd ? marks + " odd" : marks;
}

Cells cells_of(const Report& report, const Node& node) {
  if (node.silence)
    return {node.name, words(msg("fleet.silent")), "", "", "", "", "", words(node.silence->why)};
  const Group& group = report.groups[node.group];
  Cells ids;
  for (const size_t cause : node.causes) ids.push_back(report.causes[cause].example.id);
  return {node.name,
          words(node.is_fine ? msg("fleet.fine") : msg("fleet.faulty")),
          std::to_string(node.group + 1),
          value_of(group, "devices"),
          value_of(group, "driver"),
          std::to_string(report.count(node, Severity::error)),
          std::to_string(report.count(node, Severity::warning)),
          join(ids, ", ")};
}

std::string filters() {
  std::string options;
  for (const auto& [mark, label] : {std::pair{"all", msg("fleet.all")},
                                    {"faulty", msg("fleet.faulty")},
                                    {"warned", msg("fleet.warned")},
                                    {"odd", msg("fleet.odd")},
                                    {"silent", msg("fleet.silent")},
                                    {"fine", msg("fleet.fine")}}) {
    options += element(std::string("option value=") + mark, escaped(label));
  }
  return element(
      "p",
      element("label", escaped(msg("fleet.search")) + " <input id=search type=search>") +
          element("label", escaped(msg("fleet.show")) + " " + element("select id=show", options)) +
          element("output id=count", ""));
}

std::string nodes_section(const Report& report) {
  std::string nodes;
  std::string devices;
  for (const Node& node : report.nodes) {
    const std::string marks = marks_of(report, node);
    nodes += row(cells_of(report, node), marks);
    for (const NodeDevice& device : node.devices) devices += row(cells_of(node, device), marks);
  }
  const Cells headings{words(msg("fleet.column_node")),     words(msg("fleet.column_state")),
                       words(msg("fleet.column_group")),    words(msg("fleet.column_devices")),
                       words(msg("fleet.column_driver")),   words(msg("fleet.column_errors")),
                       words(msg("fleet.column_warnings")), words(msg("fleet.findings"))};
  return element("h2", escaped(msg("fleet.all_nodes"))) + filters() +
         table("table id=nodes", headings, nodes) +
         (devices.empty() ? ""
                          : element("h2", escaped(msg("fleet.column_devices"))) +
                                table("table id=devices", device_headings(), devices));
}

std::string groups_section(const Report& report) {
  constexpr size_t opened = 10;
  std::string section = report.groups.empty() ? "" : element("h2", escaped(msg("fleet.groups")));
  const std::string none = words(msg("fleet.none"));
  const auto heading = [](size_t group) {
    return words(msg("fleet.column_group")) + " " + std::to_string(group + 1);
  };
  for (size_t index = 0; index < report.groups.size(); ++index) {
    const Group& group = report.groups[index];
    Cells headings{words(msg("fleet.column_fact")), heading(index)};
    std::string rows;
    if (group.compared_with) {
      headings.push_back(heading(*group.compared_with));
    } else {
      for (const NamedFact& fact : group.main_facts) rows += row({fact.label, fact.value});
    }
    for (const Difference& one : group.differences)
      rows += row({one.label, one.here.value_or(none), one.there.value_or(none)});
    const std::string more =
        group.more_differences == 0
            ? ""
            : element("p", escaped(msg("fleet.more_differences",
                                       {{"count", std::to_string(group.more_differences)}})));
    const std::string title = escaped(title_of(report, index)) + escaped(msg("joint.colon")) +
                              escaped(report.names_of(group.nodes));
    section += element(index < opened ? "details open" : "details",
                       element(group.is_odd ? "summary class=warning" : "summary", title) +
                           table("table", headings, rows).append(more));
  }
  return section;
}

std::string remarks_table(const Report& report, const std::vector<Remark>& remarks) {
  std::string rows;
  for (const Remark& remark : remarks) rows += row({report.names_of(remark.nodes), remark.text});
  return table("table", {words(msg("fleet.all_nodes")), words(msg("fleet.column_message"))}, rows);
}

std::string findings_section(const Report& report) {
  std::string section = report.causes.empty() ? "" : element("h2", escaped(msg("fleet.findings")));
  for (const Cause& cause : report.causes) {
    const Finding& finding = cause.example;
    Page page(false);
    text::add_finding(page, finding);
    Cells lines;
    for (const std::string_view line : lines_of(page.text())) lines.push_back(escaped(line));
    const std::string title = words(text::severity_label(finding.severity)) + "[" + finding.id +
                              "]" + words(msg("joint.colon")) +
                              words(nodes_counted(cause.nodes.size()));
    section +=
        element(finding.severity == Severity::error ? "details open" : "details",
                element("summary class=" + name_of(finding.severity), escaped(title)) +
                    element("pre", join(lines, "\n")) + remarks_table(report, cause.wordings));
  }
  if (report.troubles.empty()) return section;
  return section + element("h2", escaped(msg("fleet.troubles"))) +
         remarks_table(report, report.troubles);
}

}  // namespace

std::string as_html(const Report& report) {
  const std::string title = "accelup fleet " + name_of(report.action);
  const std::string head =
      "<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n" +
      element("title", title) + element("style", std::string(embedded_text("fleet/page.css")));
  const std::string body = element("h1", title) + element("p", escaped(headline_of(report))) +
                           findings_section(report) + groups_section(report) +
                           nodes_section(report) +
                           element("script", std::string(embedded_text("fleet/page.js")));
  return "<!doctype html>\n" + element("html lang=" + std::string(code_of(current_language())),
                                       element("head", head) + element("body", body));
}

}  // namespace accelup::fleet
