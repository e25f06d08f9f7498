#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/version.hpp"

namespace accelup {

/// `cuda`, `cuda@12.4` or `torch@>=2.6,<2.9`.
struct Spec {
  std::string name;      ///< The one spelling that plans use, whichever alias was typed.
  std::string versions;  ///< A prefix or a range, as typed. Empty for any.

  /// Looks at the numbers alone. A prefix is whole numbers, so `<=12.4` allows 12.4.1.
  [[nodiscard]] bool allows(const Version& version) const;
  /// The build that it names, as in `2.6.0+cu124` or `cpu`. Empty for any GPU build.
  [[nodiscard]] std::string_view variant() const;
  /// The prefix or the range, without the build.
  [[nodiscard]] std::string_view range() const;
  /// The lowest version that it could mean, if it sets one.
  [[nodiscard]] std::optional<Version> lowest() const;
  [[nodiscard]] std::string text() const { return versions.empty() ? name : name + "@" + versions; }
  bool operator==(const Spec&) const = default;
};

/// An unknown name gets the nearest known one as its hint.
Result<Spec> parse_spec(std::string_view text);
/// Each name that a spec can have, in its usual spelling.
std::vector<std::string> spec_names();
/// Whether pip or uv installs it. The others are `cuda`, `cudnn`, `tensorrt`, `nccl`, `gcc` and
/// those that have an installer.
bool is_python_package(std::string_view name);
/// `cann`, `nnal` and `mindx-sdk`
bool has_installer(std::string_view name);

/// One build of one release, as a Choice names it.
struct Release {
  std::string name;
  Version version;
  std::string variant;
};

struct Request {
  /// Where several name one package, all of them hold.
  std::vector<Spec> specs;
  /// Wants the toolkit whose nvcc fits the installed PyTorch, whether or not `cuda` is listed.
  bool matches_python = false;
  /// Given by hand. It counts even on a machine that has no Python.
  std::optional<Version> python;
  /// Builds that the source turned out to lack. The plan takes the next best.
  std::vector<Release> unavailable;
  /// Of the toolkit, as for `catalog::components_for`. It bears on sizes, and on needing a
  /// compiler.
  std::vector<std::string> components;
  /// Stands in for the folder that holds PyTorch's `cu126`, `cpu` and so on.
  std::optional<std::string> torch_index;
  /// That of the environment to be changed, which counts in place of the machine's.
  std::optional<Version> own_cann;
};

}  // namespace accelup
