// The choices for building an extension.
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "building/pip_source.hpp"
#include "building/python.hpp"
#include "building/resources.hpp"
#include "building/wheel.hpp"
#include "catalog/cuda.hpp"
#include "environment/archive_name.hpp"
#include "fix/installed.hpp"
#include "machine/package_names.hpp"
#include "machine/queries.hpp"
#include "rules/diagnose.hpp"
#include "rules/fixes.hpp"
#include "rules/gpu_fit.hpp"

namespace accelup::building {
namespace {

/// Packages whose single files take several gigabytes to compile.
bool is_heavy(const std::string& name) {
  return starts_with_any(name, {"flash-att", "xformers", "vllm", "transformer-engine",
                                "sageattention", "mamba-ssm", "natten", "flashinfer"});
}

/// The text that a line such as `name="x",` assigns, if it is written out.
std::optional<std::string> literal_in(std::string_view source, std::string_view key) {
  for (const std::string_view line : lines_of(source)) {
    const std::string_view value = trim(after(line, "="));
    if (trim(before(line, "=")) == key && starts_with_any(value, {"\"", "'"}))
      return std::string(before(value.substr(1), value.substr(0, 1)));
  }
  return std::nullopt;
}

std::string name_of_project(const Situation& here, const std::string& folder) {
  const std::string project = here.host.files->text(folder + "/pyproject.toml");
  const std::string script = here.host.files->text(folder + "/setup.py");
  auto named = literal_in(before(after(project, "[project]"), "\n["), "name");
  if (!named) named = literal_in(script, "PACKAGE_NAME");
  if (!named) named = literal_in(after(script, "\nsetup("), "name");
  return normalized_name(plain_stem(named.value_or(path::name(folder))));
}

std::string name_in_address(const std::string& address) {
  const std::string place(before(after(after(address, "://"), "/"), "@"));
  return normalized_name(plain_stem(before(path::name(place.empty() ? address : place), ".git")));
}

std::optional<Error> read_subject(const Situation& here, WheelBuild& build) {
  const std::string& given = here.request.subject;
  BuildPlan& plan = build.plan;
  const std::string place = here.host.files->resolved(here.host.absolute(given));
  const bool is_project =
      here.has_file(place + "/setup.py") || here.has_file(place + "/pyproject.toml");
  const bool is_url = contains(given, "://");
  const bool is_path = !is_url && (given.starts_with('.') || looks_like_archive(given));
  if (is_project) {
    plan.source = build.tree = place;
    plan.subject = name_of_project(here, place);
    return std::nullopt;
  }
  if (given.ends_with(".whl")) return Error{msg("build.is_a_wheel", {{"path", given}})};
  if (is_path && here.sees_files && !here.host.files->is_file(place))
    return Error{here.has_file(place) ? msg("build.no_project", {{"path", place}})
                                      : describe(IoError::not_found, place)};
  if (!is_path && !is_alphanumeric(given.front()))
    return Error{msg("build.bad_spec", {{"spec", given}})};
  plan.source = is_path ? place : given;
  // As in `accelup install`, `name@1.2` means any 1.2.
  if (const auto version = Version::parse(after(given, "@")); version && !is_url && !is_path)
    plan.source = std::string(before(given, "@")) + "==" + version->text() +
                  (version->tail().empty() ? ".*" : "");
  const bool is_named = !is_path && !contains(before(given, "@"), "://");
  plan.subject = is_named ? name_in_requirement(before(given, "@")) : name_in_address(given);
  if (plan.subject == "torch") return Error{msg("build.not_torch")};
  return std::nullopt;
}

std::string prepended(const Situation& here, const std::string& variable,
                      std::vector<std::string> folders) {
  if (const auto old = here.sees_files ? here.host.variable(variable) : std::nullopt)
    folders.push_back(*old);
  return join(folders, here.is_windows() ? ";" : ":");
}

/// flash-attn ignores PyTorch's list, and knows each generation by its first architecture.
std::string flash_attention_list(const std::vector<catalog::Capability>& capabilities) {
  std::vector<std::string> generations;
  for (const catalog::Capability capability : capabilities)
    add_once(generations, std::to_string(capability / 10 * 10));
  return join(generations, ";");
}

void set_variables(const Situation& here, const Framework* torch, const std::string& architectures,
                   WheelBuild& build) {
  const Toolchain& tools = build.tools;
  BuildPlan& plan = build.plan;
  auto& variables = plan.variables;
  variables.insert(
      {{"CUDA_HOME", tools.root},
       {"CUDA_PATH", tools.root},
       {"CUDACXX", tools.nvcc},
       {"TORCH_CUDA_ARCH_LIST",
        architectures.empty() ? join(plan.architectures, ";") : architectures},
       {"MAX_JOBS", std::to_string(plan.jobs)},
       {"CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(plan.jobs)},
       // Without it many packages build for the CPU alone where they see no GPU.
       {"FORCE_CUDA", "1"},
       // It moves the objects out of the source tree, where those for another PyTorch may lie.
       {"DIST_EXTRA_CONFIG", plan.folder + "/setup.cfg"}});
  if (here.sees_files) {
    variables["PYTHONPATH"] = prepended(here, "PYTHONPATH", {plan.folder + "/tools"});
    std::vector<std::string> folders{path::parent(tools.nvcc), plan.folder + "/tools/bin"};
    if (plan.python) folders.push_back(path::parent(*plan.python));
    variables["PATH"] = prepended(here, "PATH", folders);
  }
  if (!tools.cxx_compiler.empty())
    variables.insert({{"CC", tools.c_compiler},
                      {"CXX", tools.cxx_compiler},
                      {"CUDAHOSTCXX", tools.cxx_compiler}});
  if (here.is_windows()) variables["DISTUTILS_USE_SDK"] = "1";
  if (is_heavy(plan.subject)) variables["NVCC_THREADS"] = "2";
  // These would fetch a finished wheel, for whichever PyTorch they guess.
  if (plan.subject.starts_with("flash-att"))
    variables.insert({{"FLASH_ATTENTION_FORCE_BUILD", "TRUE"},
                      {"FLASH_ATTN_CUDA_ARCHS", flash_attention_list(tools.capabilities)}});
  if (plan.subject.starts_with("mamba")) variables["MAMBA_FORCE_BUILD"] = "TRUE";
  if (plan.subject.starts_with("causal-conv1d")) variables["CAUSAL_CONV1D_FORCE_BUILD"] = "TRUE";
  // PyTorch's builder passes its own C++ ABI, and a flag from some guide would contradict it.
  for (const char* name :
       {"CFLAGS", "CXXFLAGS", "CPPFLAGS", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"}) {
    const std::string flags = here.host.variable(name).value_or("");
    auto words = split(flags, " ");
    if (std::erase_if(words,
                      [](auto word) { return word.starts_with("-D_GLIBCXX_USE_CXX11_ABI"); }) > 0)
      variables[name] = join({words.begin(), words.end()}, " ");
  }
  // PyTorch's headers include those of cuBLAS, cuSPARSE and cuSOLVER, which its own wheels have
  // too.
  if (torch == nullptr || !tools.is_present || !here.sees_files || here.is_windows() ||
      find_header(here, tools.root, "cusparse.h"))
    return;
  std::vector<std::string> includes;
  for (const std::string& wheel :
       here.host.files->matching(path::parent(torch->path) + "/nvidia", "cu")) {
    if (!path::name(wheel).starts_with("cuda_") && here.has_file(wheel + "/include"))
      includes.push_back(wheel + "/include");
  }
  if (!includes.empty())
    variables["CPLUS_INCLUDE_PATH"] = prepended(here, "CPLUS_INCLUDE_PATH", includes);
}

/// Refuses what would compile for hours and then not run.
void check_gpus(const Situation& here, const std::optional<Version>& cuda, WheelBuild& build) {
  BuildPlan& plan = build.plan;
  const Toolchain& tools = build.tools;
  const size_t others = plan.obstacles.size();
  for (Finding& finding :
       diagnose(here.machine, {.only = {"gpu-too-new-for-wheel", "gpu-too-old-for-wheel"}})
           .findings) {
    if (finding.severity == Severity::error && has(finding.subjects, "torch"))
      plan.obstacles.push_back(std::move(finding));
  }
  for (const catalog::Capability capability : tools.capabilities) {
    if (!cuda || plan.obstacles.size() > others) break;
    const Message::Arguments arguments{{"cuda", cuda->text()},
                                       {"arch", catalog::arch_name(capability)}};
    const catalog::Architecture* architecture = catalog::architecture_of(capability);
    constexpr catalog::Capability ampere = 80;
    if (architecture != nullptr && !toolkit_compiles_for(tools.cuda, *architecture)) {
      add_obstacle(
          plan, msg("build.torch_cannot_target", arguments),
          tools.cuda < architecture->first_cuda ? "nvcc-too-old-for-gpu" : "nvcc-arch-removed")
          .fixed_by(fix::command(msg("build.install_torch"), {"accelup", "plan", "torch"}));
    } else if (plan.subject.starts_with("flash-att") && capability < ampere &&
               !contains(plan.source, "==1")) {
      add_obstacle(plan, msg("build.flash_needs_ampere", arguments), "gpu-too-old-for-wheel")
          .fixed_by(fix::manual(msg("build.use_sdpa")));
    }
  }
  plan.is_refused = plan.obstacles.size() > others;
}

void check_python(const Situation& here, const Framework* torch, BuildPlan& plan) {
  if (!here.machine.python.is_known()) {
    add_obstacle(plan, msg("build.no_python")).fixed_by(fix::manual(msg("build.name_python")));
    return;
  }
  plan.python = here.machine.python->interpreter;
  const Message::Arguments arguments{{"python", *plan.python}};
  const FixStep install = fix::command(msg("build.install_torch"),
                                       {"accelup", "install", "torch", "--python", *plan.python});
  if (torch == nullptr) {
    add_obstacle(plan, msg("build.no_torch", arguments)).fixed_by(install);
  } else if (!torch->cuda) {
    add_obstacle(plan, msg("build.torch_without_cuda", arguments), "cpu-only-wheel")
        .fixed_by(install);
  }
  if (const auto kit = ask_python(here); kit && kit->include.empty())
    add_obstacle(plan, msg("build.no_python_headers", arguments))
        .fixed_by(install_python_headers(here));
}

}  // namespace

std::optional<std::string> environment_for_torch(const Snapshot& machine) {
  const Framework* torch = find_framework(machine, "torch");
  if (torch == nullptr || !torch->cuda) return std::nullopt;
  return "nvcc-" + torch->cuda->first(2).text();
}

Result<WheelBuild> plan_wheel(const Situation& here, bool is_environment_named) {
  WheelBuild build;
  BuildPlan& plan = build.plan;
  if (auto error = read_subject(here, build)) return *error;
  const Framework* torch = find_framework(here.machine, "torch");
  check_python(here, torch, plan);
  const auto cuda = torch != nullptr ? torch->cuda : std::nullopt;
  if (torch != nullptr) plan.torch = torch->version;

  const std::string architectures =
      here.is_gpu_named ? "" : here.host.variable("TORCH_CUDA_ARCH_LIST").value_or("");
  const auto objection = [&](const Version& other) {
    return cuda && cuda->major_number() != other.major_number()
               ? std::optional(msg("build.other_than_torch", {{"cuda", cuda->text()}}))
               : std::nullopt;
  };
  // PyTorch's headers refuse an older GCC.
  const uint32_t oldest_gcc = plan.torch >= Version{2, 1} ? 9 : 0;
  build.tools = choose_toolchain(
      here, {choose_capabilities(here, architectures, plan), objection, cuda, {}, oldest_gcc});
  const Toolchain& tools = build.tools;
  const bool lacks_gcc = here.sees_files && !here.is_windows() && tools.cxx_compiler.empty();
  const size_t others = plan.obstacles.size();
  adopt(here, tools, plan);
  if (cuda && (!tools.is_present || lacks_gcc) && !here.is_windows()) plan.obstacles.resize(others);
  if (cuda && (!tools.is_present || lacks_gcc)) {
    build.toolkit_environment =
        is_environment_named ? here.name : environment_for_torch(here.machine).value();
    if (!tools.is_present && here.sees_files) {
      plan.toolkit = build.tools.root = here.site.home + "/envs/" + *build.toolkit_environment +
                                        "/" + path::name(is_environment_named ? tools.root : "1");
      build.tools.nvcc = plan.toolkit + "/bin/nvcc";
    }
    append(plan.notes, tools.passed_over);
    plan.steps.push_back({"toolkit",
                          {"accelup", "install", "cuda@" + tools.cuda.text(), "--name",
                           *build.toolkit_environment}});
  }
  check_gpus(here, cuda, build);

  plan.folder = here.folder_for(
      plan.subject, {plan.source, plan.python.value_or(""), plan.torch.value_or(Version()).text(),
                     cuda.value_or(Version()).text(), tools.cuda.text()});
  const bool heavy = is_heavy(plan.subject);
  plan_resources(here, {(heavy ? 6 : 3) * gigabyte, (heavy ? 8 : 1) * gigabyte, "MAX_JOBS"}, plan);
  set_variables(here, torch, architectures, build);
  build.pip = pip_for(here, plan);
  if (build.tree.empty()) {
    plan_pip_fetch(build.pip, plan.source, plan);
    build.tree = plan.folder + "/source";
  }
  plan.source = transfer::without_credentials(plan.source);
  std::vector<std::string> words = build.pip;
  // In isolation it would be built against the newest PyTorch, and the cache holds such builds.
  append(words, {"wheel", "--verbose", "--no-build-isolation", "--no-deps", "--no-cache-dir",
                 "--wheel-dir", plan.folder + "/dist", build.tree});
  plan.steps.push_back({"compile", std::move(words)});
  plan_wheel_install(here, {plan.subject}, plan);
  return build;
}

}  // namespace accelup::building
