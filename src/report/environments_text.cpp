#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "report/environments.hpp"
#include "report/page.hpp"
#include "report/proof.hpp"
#include "report/wording.hpp"

namespace accelup {
namespace {

using Rows = std::vector<std::vector<std::string>>;

bool is_size_exact(const Proposal& proposed, const std::string& product) {
  return !is_python_package(product) &&
         std::ranges::all_of(proposed.environment.record.recipe.artifacts,
                             [&](auto& one) { return one.product != product || one.size; });
}

std::string size_cell(const Proposal& proposed, const std::string& product) {
  const auto found = proposed.downloads.find(product);
  if (found == proposed.downloads.end()) return "";
  if (found->second == 0) return "?";
  return (is_size_exact(proposed, product) ? "" : "~") + size_text(found->second);
}

Rows package_rows(const Proposal& proposed) {
  const Recipe& recipe = proposed.environment.record.recipe;
  const auto old = proposed.before ? list_packages(proposed.before->record.recipe)
                                   : std::vector<ListedPackage>();
  const auto listed = list_packages(recipe);
  Rows rows;
  for (const ListedPackage& package : listed) {
    const auto* was = first_where(old, [&](auto& other) { return other.name == package.name; });
    const auto* choice =
        first_where(proposed.choices, [&](auto& one) { return one.name == package.name; });
    const bool stays =
        was != nullptr && *was == package && !proposed.downloads.contains(package.name);
    rows.push_back({stays ? " " : "+", package.name, package.version, package.variant,
                    join(package.sources, "+"), size_cell(proposed, package.name),
                    stays               ? words(msg("install.stays"))
                    : choice != nullptr ? words(choice->reason)
                                        : ""});
  }
  for (const ListedPackage& package : old) {
    const auto* now = first_where(listed, [&](auto& other) { return other.name == package.name; });
    if (now == nullptr || *now != package) {
      rows.push_back(
          {"-", package.name, package.version, package.variant, join(package.sources, "+")});
    }
  }
  return rows;
}

std::string chooser_of(const Environment& environment) {
  const auto quoted = environment.record.recipe.is_for_windows() ? powershell_quoted : shell_quoted;
  return environment.name.empty() ? "--prefix " + quoted(path::native(environment.root))
                                  : "--name " + quoted(environment.name);
}

Rows ways_in(const Environment& environment) {
  const std::string chooser = chooser_of(environment);
  Rows rows{{"accelup run " + chooser + " -- COMMAND", words(msg("install.to_run"))}};
  if (!environment.record.recipe.is_for_windows()) {
    rows.push_back({"eval \"$(accelup env " + chooser + ")\"", words(msg("install.to_enter"))});
    return rows;
  }
  rows.push_back({"accelup env " + chooser + " | iex", words(msg("windows_shell.to_enter"))});
  if (!environment.name.empty()) {
    rows.push_back(
        {"accelup use " + powershell_quoted(environment.name), words(msg("windows_shell.to_use"))});
  }
  return rows;
}

}  // namespace

std::string contents_text(const Recipe& recipe) {
  std::vector<std::string> pieces;
  for (const ListedPackage& package : list_packages(recipe)) {
    pieces.emplace_back(trim(package.name + " " + package.version));
  }
  return pieces.empty() ? words(msg("environment.empty")) : join(pieces, ", ");
}

std::string verify_command(const Environment& environment) {
  return "accelup verify " + chooser_of(environment);
}

namespace text {

std::string proposal(const Proposal& proposed, Style style) {
  const Environment& environment = proposed.environment;
  Page page(style.has_colour);
  page.add(environment.name.empty() ? msg("install.into_prefix", {{"path", environment.root}})
           : proposed.before        ? msg("install.into_old", {{"name", environment.name}})
                                    : msg("install.into_new", {{"name", environment.name}}),
           Tone::bold)
      .end_line()
      .table(package_rows(proposed), "  ");
  if (proposed.download_bytes() > 0) {
    const bool is_exact = std::ranges::all_of(
        proposed.downloads, [&](auto& one) { return is_size_exact(proposed, one.first); });
    page.add(msg("install.download",
                 {{"size", (is_exact ? "" : "~") + size_text(proposed.download_bytes())}}))
        .end_line();
  }
  for (const Message& note : proposed.notes)
    page.add(msg("install.note"), Tone::cyan).add(" ").add(note).end_line();
  if (!proposed.licences.empty()) page.add(msg("install.licences")).end_line();
  for (const Licence& licence : proposed.licences)
    page.add("  " + licence.title + "  ").add(licence.url, Tone::dim).end_line();
  return page.text();
}

std::string installed(const Proposal& done, const std::optional<Verification>& verification,
                      Style style) {
  const Environment& environment = done.environment;
  const Message::Arguments what{{"contents", contents_text(environment.record.recipe)},
                                {"path", environment.root}};
  Page page(style.has_colour);
  for (const DamagedPackage& package : done.mended) {
    page.add(msg("install.mended", {{"name", package.package}})).end_line();
  }
  const bool has_lost_some =
      done.before &&
      std::ranges::any_of(done.before->record.recipe.products, [&](const Product& old) {
        return environment.record.recipe.product(old.name) == nullptr;
      });
  const Message changed =
      has_lost_some ? msg("install.now_holds", what) : msg("install.done", what);
  page.add(done.changes_nothing ? msg("install.already", what) : changed, Tone::green).end_line();
  if (!done.changes_nothing) page.table(ways_in(environment), "  ");
  if (!verification) return page.text();
  if (verification->proof) return page.gap().text() + proof(*verification->proof, style);
  return page.add(msg("proof.not_verified").because(verification->why_not), Tone::yellow)
      .end_line()
      .table({{verify_command(environment), words(msg("proof.run_there"))}}, "  ")
      .text();
}

std::string environments(const std::vector<Environment>& all, Style style) {
  Page page(style.has_colour);
  if (all.empty())
    page.add(msg("environment.none").because(msg("environment.none_hint"))).end_line();
  for (const Environment& environment : all) {
    page.gap().add(environment.name.empty() ? words(msg("label.prefix")) : environment.name,
                   Tone::bold);
    if (environment.is_default) page.add(" ").add(msg("environment.is_default"), Tone::green);
    page.add("  " + environment.root, Tone::dim).end_line();
    Rows rows;
    for (const ListedPackage& package : list_packages(environment.record.recipe)) {
      rows.push_back({package.name, package.version, package.variant, join(package.sources, "+")});
    }
    if (environment.record.python) rows.push_back({"python", *environment.record.python});
    page.table(rows, "  ");
  }
  return page.text();
}

std::string summary(const Summary& done, Style style) {
  Page page(style.has_colour);
  for (const Message& line : done.lines) page.add(line).end_line();
  return page.text();
}

std::string settings(const std::map<std::string, std::optional<std::string>>& values, Style style) {
  Rows rows;
  for (const auto& [key, value] : values)
    rows.push_back({key, value.value_or(words(msg("config.not_set")))});
  return Page(style.has_colour).table(rows).text();
}

}  // namespace text
}  // namespace accelup
