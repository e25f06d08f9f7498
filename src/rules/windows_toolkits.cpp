// Toolkits on Windows that the variables disagree about, or that hold several releases.
#include <map>

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "machine/windows_variables.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"
#include "rules/rule.hpp"
#include "rules/windows_fixes.hpp"

namespace accelup {
namespace {

using Files = std::vector<const LibraryFile*>;

/// The user's value hides the machine's, so this needs no administrator. A toolkit that only this
/// terminal has on its path, such as conda's, must not be stored for all the others.
fix::Steps point_at(const Snapshot& machine, const CudaToolkit& toolkit) {
  const Message::Arguments arguments{{"cuda", text_of(toolkit.version)}};
  fix::Steps steps{fix::set_variable(msg("cuda-path.point", arguments), "CUDA_PATH", toolkit.root)};
  if (origin_of(machine, "PATH", toolkit.root + "/bin") == nullptr) return steps;
  steps.push_back(steps.front());
  steps.front().file = user_variables_key;
  steps.back().text = msg("windows.in_this_terminal");
  return steps;
}

void cuda_path_disagrees_with_path(const Snapshot& machine, Verdict& verdict) {
  const std::string value = variable_of(machine, "CUDA_PATH").value_or("");
  if (!machine.windows || value.empty()) return;
  const auto& home = machine.nvidia.cuda_home;
  const bool is_home = home && home->chosen_by == "CUDA_PATH";
  const CudaToolkit* named = toolkit_at(machine, is_home ? home->real_path : plain_entry(value));
  const CudaToolkit* first = toolkit_at(machine, machine.nvidia.nvcc_on_path.value_or(""));
  const Message::Arguments arguments{{"value", value},
                                     {"named", named != nullptr ? text_of(named->version) : ""},
                                     {"first", first != nullptr ? text_of(first->version) : ""}};
  const std::vector<Message> stored = where_it_is_set(machine, "CUDA_PATH", value);
  if (first == nullptr || !first->nvcc) {
    if (named == nullptr || !named->nvcc || is_on_path(machine, named->root + "/bin")) return;
    verdict.note(msg("cuda-path.not_on_path", arguments))
        .shown_by(msg("cuda-path.value", arguments))
        .shown_by(stored)
        .fixed_by(fix::put_on_path(*named, msg("cuda-path.add")));
    return;
  }
  const bool may_agree =
      named != nullptr &&
      (!named->version || !first->version || named->version->first(2).agrees_with(*first->version));
  if (may_agree) return;

  const std::string folder = path::parent(first->nvcc->path);
  Finding& finding =
      verdict
          .warning(named != nullptr ? msg("cuda-path.message", arguments)
                                    : msg("cuda-path.no_toolkit", arguments))
          .shown_by(msg("cuda-path.value", arguments))
          .shown_by(stored)
          .shown_by(msg("evidence.nvcc",
                        {{"path", first->nvcc->path}, {"version", text_of(first->nvcc->version)}}))
          .shown_by(where_it_is_set(machine, "PATH", folder))
          .shown_by(msg("cuda-path.who_uses"))
          .fixed_by(point_at(machine, *first));
  if (named == nullptr) return;
  finding.fixed_by(fix::put_on_path(*named, msg("cuda-path.put_first", arguments)));
  if (origin_of(machine, "PATH", folder) != nullptr) {
    finding.fixed_by(fix::manual(msg("cuda-path.for_good", {{"entry", folder}})));
  }
}

/// Files of a release with only a major on record say nothing against any other of that major.
bool differ(const LibraryFile& left, const LibraryFile& right) {
  return left.version && right.version && !left.version->first(3).agrees_with(*right.version);
}

/// TensorRT's names have a number only from 10 on, which then gives 0 for those before.
uint32_t series_of(const LibraryFile& file) {
  return parse_library_name(file.path).version.value_or(Version()).major_number();
}

/// One file for each release among them.
Files one_of_each_release(const Files& files) {
  Files samples;
  for (const LibraryFile* file : files) {
    const LibraryFile** same = first_where(samples, [&](auto* other) {
      return series_of(*other) == series_of(*file) && !differ(*other, *file);
    });
    if (same == nullptr) {
      samples.push_back(file);
    } else if (file->version.value_or(Version()).size() >
               (*same)->version.value_or(Version()).size()) {
      *same = file;
    }
  }
  return samples;
}

Message found(const LibraryFile& file) {
  return msg("evidence.installed", {{"path", file.path}, {"version", text_of(file.version)}});
}

bool is_loaded(const Snapshot& machine, const Files& files) {
  return std::ranges::any_of(machine.entry_points, [&](const EntryPoint& entry) {
    return std::ranges::any_of(entry.libraries, [&](const Library& library) {
      return library.found && std::ranges::any_of(files, [&](auto* file) {
               return path::is_same(file->real_path, library.found->file.real_path);
             });
    });
  });
}

/// The parts of one major find each other by name, and refuse a part of another release.
void cudnn_parts_mixed(const Snapshot& machine, Verdict& verdict) {
  if (!machine.windows) return;
  std::map<std::pair<std::string, uint32_t>, Files> sets;
  for (const LibraryFile& file : machine.library_files) {
    // Wheels are judged by what their framework loads.
    if (file.product != "cudnn" || is_in_site_packages(file.path)) continue;
    sets[{path::parent(file.path), series_of(file)}].push_back(&file);
  }
  for (const auto& [place, files] : sets) {
    const Files releases = one_of_each_release(files);
    if (releases.size() < 2) continue;
    const bool will_fail =
        is_loaded(machine, files) ||
        (is_on_path(machine, place.first) && failure_of_toolkit(machine) == Severity::error);
    const Message::Arguments arguments{{"folder", place.first},
                                       {"major", std::to_string(place.second)}};
    Finding& finding = verdict.report(will_fail ? failure_on_gpu(machine) : Severity::warning,
                                      msg("mixed.cudnn", arguments));
    for (const LibraryFile* file : releases) finding.shown_by(found(*file));
    finding.fixed_by({fix::manual(msg("mixed.one_cudnn", arguments)),
                      fix::command(msg("live.fresh_cudnn"), {"accelup", "install", "cudnn"})});
  }
}

void report_mixture(const Snapshot& machine, const CudaToolkit& toolkit, const std::string& product,
                    const Files& files, Verdict& verdict) {
  Files releases = one_of_each_release(files);
  const auto shares_names = [&](const LibraryFile* file) {
    return std::ranges::count(releases, series_of(*file),
                              [](auto* one) { return series_of(*one); }) > 1;
  };
  const bool is_one_series_mixed = std::ranges::any_of(releases, shares_names);
  // That has a rule of its own.
  if (product == "cudnn" && is_one_series_mixed) return;
  const Component* headers = first_where(machine.components, [&](const Component& component) {
    return component.name == product + "-headers" && path::is_inside(component.path, toolkit.root);
  });
  if (releases.size() < 2 && headers == nullptr) return;
  const Message::Arguments arguments{{"root", toolkit.root}, {"product", title_of(product)}};
  // DLLs of two majors have different names, so each program still gets its own.
  const bool is_harmless = !is_one_series_mixed && headers == nullptr;
  Finding& finding = verdict.report(is_harmless ? Severity::note : Severity::warning,
                                    msg("mixed.toolkit", arguments));
  for (const LibraryFile* file : releases) finding.shown_by(found(*file));
  if (headers != nullptr) {
    finding.shown_by(msg("evidence.installed",
                         {{"path", headers->path}, {"version", text_of(headers->version)}}));
  }
  if (is_harmless) finding.shown_by(msg("mixed.side_by_side"));
  finding.fixed_by(fix::manual(has(toolkit.copied_in, product)
                                   ? msg("mixed.copy_afresh", arguments)
                                   : msg("mixed.reinstall", arguments)));
}

/// The runtime, NVRTC and nvcc are numbered like the toolkit itself.
void report_other_release(const CudaToolkit& toolkit, const Files& files, Verdict& verdict) {
  if (!toolkit.version) return;
  const Version release = toolkit.version->first(2);
  std::vector<Message> strays;
  for (const LibraryFile* file : files) {
    if (file->version && file->version->major_number() == release.major_number() &&
        !file->version->agrees_with(release)) {
      strays.push_back(found(*file));
    }
  }
  if (toolkit.nvcc && toolkit.nvcc->version && !toolkit.nvcc->version->agrees_with(release)) {
    strays.push_back(msg("evidence.installed", {{"path", toolkit.nvcc->path},
                                                {"version", toolkit.nvcc->version->text()}}));
  }
  if (strays.empty()) return;
  const Message::Arguments arguments{{"root", toolkit.root}, {"cuda", release.text()}};
  verdict.warning(msg("mixed.other_release", arguments))
      .shown_by(std::move(strays))
      .fixed_by(fix::manual(msg("mixed.reinstall", arguments)));
}

void toolkit_releases_mixed(const Snapshot& machine, Verdict& verdict) {
  if (!machine.windows) return;
  for (const CudaToolkit& toolkit : machine.nvidia.toolkits) {
    // Package managers mix minors on purpose, and keep their own account.
    if (!is_one_of(toolkit.source, {"installer", "archive"})) continue;
    std::map<std::string, Files> by_product;
    for (const LibraryFile& file : machine.library_files) {
      if (path::is_inside(file.real_path, toolkit.root) && !is_in_site_packages(file.path)) {
        by_product[file.product.value_or("")].push_back(&file);
      }
    }
    Files numbered_alike = by_product["cuda"];
    append(numbered_alike, by_product["nvrtc"]);
    report_other_release(toolkit, numbered_alike, verdict);
    for (const char* product : {"cuda", "cublas", "cudnn", "tensorrt"}) {
      report_mixture(machine, toolkit, product, by_product[product], verdict);
    }
  }
}

}  // namespace

Rules windows_toolkit_rules() {
  return {
      {"cuda-path-disagrees-with-path", cuda_path_disagrees_with_path, {"nvcc-missing"}},
      {"cudnn-parts-mixed", cudnn_parts_mixed},
      {"toolkit-releases-mixed", toolkit_releases_mixed},
  };
}

}  // namespace accelup
