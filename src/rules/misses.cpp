#include "rules/misses.hpp"

#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "catalog/cuda.hpp"
#include "machine/dll_names.hpp"
#include "machine/queries.hpp"
#include "machine/torch_libraries.hpp"
#include "rules/cuda_needs.hpp"
#include "rules/dll_advice.hpp"
#include "rules/evidence.hpp"
#include "rules/fixes.hpp"

namespace accelup {
namespace {

std::string_view product_of(const Library& library) {
  const auto family = catalog::library_family(parse_library_name(library.name).stem);
  return family ? family->product : "";
}

/// The driver's library is missed once, for the machine, and only where a driver is running.
bool matters(const Snapshot& machine, const EntryPoint& entry, const Library& library) {
  if (library.found || library.damage || has_own_rule(library)) return false;
  if (product_of(library) != "driver") return true;
  return entry.kind == EntryKind::driver && library.name == "libcuda.so.1" &&
         machine.nvidia.kernel.loaded.is_known() && machine.system.glibc.is_known() &&
         driver_libraries(machine, library.name).empty();
}

/// Whether the wheel that should hold a library is installed, so that the file has gone from it.
bool is_lost_from_wheel(const Snapshot& machine, const EntryPoint& entry, const LibraryName& name) {
  const auto cuda = cuda_needed_by(machine, entry);
  const auto wheel = cuda ? fix::wheel_for(name.stem, cuda->major_number()) : std::nullopt;
  const Package* installed = find_package(machine, wheel.value_or(""));
  return installed != nullptr && name.version &&
         (!name.stem.starts_with("libcudnn") ||
          installed->version.major_number() == name.version->major_number());
}

Miss classify(const Snapshot& machine, const EntryPoint& entry, const Library& library) {
  // This machine's own libraries are of no use to a Windows program.
  if (is_dll_name(library.name) && machine.system.os != Os::windows) {
    return {&library, MissCause::absent, nullptr};
  }
  const LibraryName name = parse_library_name(library.name);
  const std::string_view product = product_of(library);
  const auto find = [&](auto test) {
    const auto is_usable = [&](const LibraryFile& file) {
      return !file.is_stub && !is_compat(machine, file) && !is_lone_cudnn_front(file) && test(file);
    };
    const LibraryFile* wheel = first_where(
        machine.library_files, [&](auto& file) { return file.package && is_usable(file); });
    return wheel != nullptr ? wheel : first_where(machine.library_files, is_usable);
  };
  const auto is_same = [&](const LibraryFile& file) {
    if (has(library.passed_over, file.path)) return false;
    if (is_dll_name(library.name)) return to_lower(path::name(file.path)) == to_lower(library.name);
    return (path::name(file.path) + ".").starts_with(library.name + ".") && name.version;
  };
  // What PyTorch has lost cannot be made good with another release's.
  if (is_dll_name(library.name) && entry.name == "torch" && library.phase == Phase::start &&
      !fix::reinstall_framework(machine, entry.name).empty() && !product.empty()) {
    return {&library, MissCause::absent, nullptr};
  }
  if (is_dll_name(library.name) && !library.hidden.empty()) {
    return {&library, MissCause::off_path, &library.hidden.front().file};
  }
  if (const LibraryFile* copy = find(is_same)) return {&library, MissCause::off_path, copy};
  if (is_lost_from_wheel(machine, entry, name)) return {&library, MissCause::absent, nullptr};
  const auto is_other_major = [&](const LibraryFile& file) {
    const LibraryName other = parse_library_name(file.path);
    return name.version && other.version &&
           other.stem == (product == "cudnn" ? "libcudnn" : name.stem) &&
           other.version->major_number() != name.version->major_number();
  };
  if (const LibraryFile* other = product == "tensorrt" ? nullptr : find(is_other_major)) {
    return {&library, product == "cudnn" ? MissCause::other_cudnn : MissCause::other_cuda, other};
  }
  return {&library, MissCause::absent, nullptr};
}

/// Notes the environment that has all that is missed, but for what is no vendor's and in none.
void credit_environment(const Snapshot& machine, const EntryPoint& entry,
                        std::vector<Miss>& misses) {
  const bool is_program = entry.kind == EntryKind::program;
  // These two pin their own wheels, which another release's libraries cannot stand in for.
  if (!is_program &&
      (entry.kind != EntryKind::framework || is_one_of(entry.name, {"torch", "jax"})))
    return;
  std::vector<std::string> names;
  for (const Miss& miss : misses) {
    const Library& library = *miss.library;
    const bool is_for_another_processor = !library.passed_over.empty();
    if (is_for_another_processor ||
        (!is_program && is_lost_from_wheel(machine, entry, parse_library_name(library.name))))
      return;
    if (!product_of(library).empty() ||
        std::ranges::count(machine.stored_libraries, library.name, &StoredLibrary::name) > 0) {
      names.push_back(library.name);
    }
  }
  const auto copies = stored_together(machine, names);
  for (Miss& miss : misses) {
    const auto* copy =
        first_where(copies, [&](auto* one) { return one->name == miss.library->name; });
    if (copy == nullptr) continue;
    miss.stored = *copy;
    // A framework keeps its cause, which `fix` can mend with wheels.
    if (is_program) miss = {miss.library, MissCause::in_environment, nullptr, *copy};
  }
}

}  // namespace

bool is_of_the_desktop(const Library& library) {
  return starts_with_any(library.name, {"libGL", "libg", "libxcb"});
}

std::vector<Miss> misses_of(const Snapshot& machine, const EntryPoint& entry, MissCause cause) {
  std::vector<Miss> misses;
  for (const Library& library : entry.libraries) {
    if (matters(machine, entry, library)) misses.push_back(classify(machine, entry, library));
  }
  credit_environment(machine, entry, misses);
  // Under the wrong CUDA, the rest of the right one is missing too.
  if (std::ranges::any_of(misses, [](auto& miss) { return miss.cause == MissCause::other_cuda; })) {
    for (Miss& miss : misses) {
      if (miss.cause == MissCause::absent &&
          !is_one_of(product_of(*miss.library), {"", "tensorrt"})) {
        miss.cause = MissCause::other_cuda;
      }
    }
  }
  std::erase_if(misses, [&](const Miss& miss) { return miss.cause != cause; });
  return misses;
}

std::vector<const StoredLibrary*> stored_together(const Snapshot& machine,
                                                  const std::vector<std::string>& names) {
  std::vector<std::string> environments;
  for (const StoredLibrary& stored : machine.stored_libraries)
    add_once(environments, stored.environment);
  for (const std::string& environment : environments) {
    std::vector<const StoredLibrary*> copies;
    copies.reserve(names.size());
    for (const std::string& name : names) {
      copies.push_back(first_where(machine.stored_libraries, [&](const StoredLibrary& stored) {
        return stored.environment == environment && stored.name == name;
      }));
    }
    if (!has(copies, nullptr)) return copies;
  }
  return {};
}

FixStep enter_environment_of(const StoredLibrary& library, const std::string& program) {
  const Message::Arguments arguments{{"name", library.environment}};
  if (program.empty()) return fix::manual(msg("library-not-on-search-path.run_any", arguments));
  return fix::command(msg("library-not-on-search-path.run", arguments),
                      {"accelup", "run", "--name", library.environment, "--", program});
}

}  // namespace accelup
