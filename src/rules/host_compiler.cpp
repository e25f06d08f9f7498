// The compiler and C library that nvcc leaves the host's code to.
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "machine/queries.hpp"
#include "rules/compiling.hpp"
#include "rules/evidence.hpp"
#include "rules/gpu_fit.hpp"

namespace accelup {
namespace {

/// A list of nvcc's flags with another host compiler in it.
std::string with_compiler(const std::string& flags, const std::string& compiler) {
  std::vector<std::string> kept;
  bool is_value = false;
  for (const std::string_view word : split(flags, " ")) {
    const bool is_option = is_one_of(before(word, "="), {"-ccbin", "--compiler-bindir"});
    if (!is_option && !is_value) kept.emplace_back(word);
    is_value = is_option && !contains(word, "=");
  }
  append(kept, {"-ccbin", compiler});
  return join(kept, " ");
}

/// Changes whatever chooses the compiler now, since that would beat a new setting.
fix::Steps choose_compiler(const Snapshot& machine, const std::string& compiler) {
  const bool is_appended = contains_any(variable_of(machine, "NVCC_APPEND_FLAGS").value_or(""),
                                        {"-ccbin", "--compiler-bindir"});
  const std::string name = is_appended ? "NVCC_APPEND_FLAGS" : "NVCC_PREPEND_FLAGS";
  fix::Steps steps{
      fix::set_variable(msg("gcc-unsupported-by-nvcc.choose"), name,
                        with_compiler(variable_of(machine, name).value_or(""), compiler))};
  const bool is_configured = machine.build && machine.build->toolkit;
  if (is_configured || variable_of(machine, "CUDAHOSTCXX")) {
    steps.push_back(
        fix::set_variable(msg("gcc-unsupported-by-nvcc.for_cmake"), "CUDAHOSTCXX", compiler));
  }
  if (is_configured) steps.push_back(fix::manual(msg("fix.configure_afresh")));
  return steps;
}

fix::Steps use_older_gcc(const Snapshot& machine, uint32_t newest) {
  const Compiler* best = nullptr;
  const auto rank = [&](const Compiler& gcc) {
    return std::pair(!has(machine.nvidia.gcc_without_cxx, gcc.path), gcc.version);
  };
  for (const Compiler& other : machine.compilers) {
    const bool is_accepted =
        other.family == "gcc" && other.version && other.version->major_number() <= newest;
    if (is_accepted && (best == nullptr || rank(*best) < rank(other))) best = &other;
  }
  if (best != nullptr && rank(*best).first) {
    return choose_compiler(machine, path::join(path::parent(best->path),
                                               replace_all(path::name(best->path), "gcc", "g++")));
  }

  const std::string number =
      std::to_string(best != nullptr ? best->version.value().major_number() : newest);
  std::string package = fix::uses_apt(machine) ? "g++-" + number : "gcc" + number + "-c++";
  std::string compiler = "/usr/bin/g++-" + number;
  if (fix::family_of(machine) == fix::Family::arch) package = "gcc" + number;
  if (fix::family_of(machine) == fix::Family::redhat) {
    package = "gcc-toolset-" + number + "-gcc-c++";
    compiler = "/opt/rh/gcc-toolset-" + number + "/root/usr/bin/g++";
  }
  fix::Steps steps{fix::install_packages(
      machine,
      best != nullptr ? msg("gcc-unsupported-by-nvcc.install_cxx", {{"path", best->path}})
                      : msg("gcc-unsupported-by-nvcc.install"),
      {package})};
  append(steps, choose_compiler(machine, compiler));
  return steps;
}

void host_compiler_missing(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  // A tree with no C library is a partial one.
  if (!using_nvcc || using_nvcc->nvcc->host_compiler || !verdict.has_value(machine.system.glibc) ||
      !machine.compilers.empty())
    return;
  const bool is_needed = machine.build && machine.build->wants_cuda == true;
  verdict
      .report(is_needed ? Severity::warning : Severity::note, msg("host-compiler-missing.message"))
      .shown_by(using_nvcc->evidence())
      .fixed_by(fix::command(msg("host-compiler-missing.install"), {"accelup", "install", "gcc"}));
}

void gcc_unsupported_by_nvcc(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  if (!using_nvcc || !using_nvcc->nvcc->host_compiler) return;
  const Nvcc& nvcc = *using_nvcc->nvcc;
  const Compiler* host = first_where(
      machine.compilers, [&](auto& compiler) { return compiler.path == nvcc.host_compiler; });
  if (host == nullptr || !host->version) {
    return verdict.skip(
        msg("unknown.version_not_stated", {{"path", nvcc.host_compiler.value_or("")}}));
  }
  const auto newest_of = [&](const std::string& family) {
    const auto stated = family == "clang" ? nvcc.newest_clang : nvcc.newest_gcc;
    return stated ? stated : catalog::newest_host_compiler(using_nvcc->cuda, family);
  };
  const auto newest = newest_of(host->family);
  if (!newest) return verdict.skip(msg("unknown.newer_than_catalog"));
  if (host->version->major_number() <= *newest) return;

  const Message::Arguments arguments{{"cuda", using_nvcc->cuda.text()},
                                     {"family", title_of(host->family)},
                                     {"version", host->version->text()},
                                     {"newest", std::to_string(*newest)},
                                     {"path", host->path}};
  verdict.warning(msg("gcc-unsupported-by-nvcc.message", arguments))
      .shown_by({using_nvcc->evidence(), msg("gcc-unsupported-by-nvcc.calls", arguments)})
      .fixed_by(use_older_gcc(machine, newest_of("gcc").value_or(*newest)));
}

/// The functions that nvcc's headers declare otherwise than glibc, which gained them in two steps.
std::optional<Message> clash_with(const Version& glibc, const Nvcc& nvcc) {
  // Where the header is missing, the release decides: NVIDIA mended it in CUDA 13.
  if (!nvcc.has_noexcept_maths.value_or(nvcc.version >= Version{13})) {
    return msg("glibc-too-new-for-cuda.header");
  }
  if (glibc >= Version{2, 42} && nvcc.has_noexcept_rsqrt == false) {
    return msg("glibc-too-new-for-cuda.rsqrt");
  }
  return std::nullopt;
}

void glibc_too_new_for_cuda(const Snapshot& machine, Verdict& verdict) {
  const auto using_nvcc = nvcc_in_use(machine, verdict);
  const Fact<Version>& glibc = machine.system.glibc;
  if (!using_nvcc || !verdict.has_value(glibc) || *glibc < Version{2, 41}) return;
  // conda's compilers bring the headers of an older glibc with them.
  if (contains(using_nvcc->nvcc->host_compiler.value_or(""), "-conda-")) return;
  if (!using_nvcc->nvcc->has_noexcept_maths) verdict.skip(msg("unknown.no_maths_header"));
  const auto clash = clash_with(*glibc, *using_nvcc->nvcc);
  if (!clash) return;
  verdict
      .warning(msg("glibc-too-new-for-cuda.message",
                   {{"cuda", using_nvcc->cuda.text()}, {"glibc", glibc->text()}}))
      .shown_by({using_nvcc->evidence(), *clash})
      .fixed_by(other_toolkit(
          machine,
          [&](auto& other) {
            return other.nvcc->has_noexcept_maths.value_or(false) &&
                   !clash_with(*glibc, *other.nvcc);
          },
          msg("glibc-too-new-for-cuda.get_toolkit")));
}

}  // namespace

Rules host_compiler_rules() {
  return {
      {"host-compiler-missing", host_compiler_missing},
      {"gcc-unsupported-by-nvcc", gcc_unsupported_by_nvcc},
      {"glibc-too-new-for-cuda", glibc_too_new_for_cuda},
  };
}

}  // namespace accelup
