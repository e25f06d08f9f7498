#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fact.hpp"
#include "base/loading.hpp"
#include "base/version.hpp"
#include "machine/nvidia.hpp"
#include "machine/python.hpp"
#include "machine/windows.hpp"

// Everything known about a machine, as plain data. Probes write it; rules and reports only read it.
// A field's name is part of the stored format: see docs/snapshots.md before changing one.
namespace accelup {

struct AmdFacts;
struct AscendFacts;
struct IntelFacts;

enum class Os : uint8_t { gnu_linux, wsl, windows };

struct System {
  Os os = Os::gnu_linux;
  std::string architecture;
  Fact<std::string> kernel;
  std::optional<std::string> distro;  ///< `ubuntu`
  std::optional<std::string> distro_version;
  std::vector<std::string> distro_like;
  Fact<Version> glibc;
  Fact<std::string> container;   ///< `docker`, `podman`, `apptainer`, `kubernetes`, ...
  Fact<bool> is_secure_boot_on;  ///< Or the kernel demands signed modules for another reason.
  Fact<uint64_t> shared_memory_bytes;
  Fact<std::string> docker;  ///< Where the engine is installed.
  bool is_image = false;     ///< A tree of files with no running system.
  std::string host_name;
  std::string user;
  std::string home;
  /// Other names and home folders of the same person, as under sudo or through a link.
  std::vector<std::string> aliases;
};

struct Device {
  std::string vendor;  ///< `nvidia`, `amd`, `intel` or `ascend`.
  std::optional<std::string> name;
  std::optional<std::string> arch;  ///< `sm_90`, `gfx1100`, `Ascend910B4`
  std::optional<std::string> bus_id;
  std::optional<std::string> pci_id;  ///< `10de:2330`
  std::optional<std::string> uuid;
  std::optional<uint64_t> memory_bytes;
  Fact<std::string> kernel_driver;
  /// False if a container or scheduler gave this process other devices and not this one.
  bool is_granted = true;
  bool is_given = false;  ///< Described by hand.
  bool is_npu = false;
  bool is_integrated = false;  ///< Part of the processor, where that is known.
  /// As Windows numbers it (`31.0.15.5161`), or else its vendor. NVIDIA's is in `NvidiaFacts`.
  std::optional<std::string> driver_version;
  // Windows and WSL only.
  std::optional<std::string> driver_model;  ///< `WDDM`, `TCC` or `MCDM`.
  std::optional<uint32_t> problem_code;     ///< Device Manager's.
};

/// Where one entry of a variable is set: a line of a shell file, or an environment module.
struct Origin {
  std::string variable;
  std::string value;
  std::string file;
  uint32_t line = 0;
  std::optional<std::string> module_name;
};

struct SearchFolder {
  std::string entry;  ///< As written in `LD_LIBRARY_PATH`.
  bool exists = true;
  std::string real_path;
};

/// One installation of a product, outside any framework.
struct Component {
  std::string name;
  std::optional<Version> version;
  std::string path;
  std::string source;
};

struct Compiler {
  std::string family;  ///< `gcc`, `clang` or `msvc`.
  std::string path;
  std::optional<Version> version;
};

/// A source tree or CMake build folder that the user is in, or named.
struct Build {
  std::string folder;
  std::optional<Version> opencv;
  std::optional<std::string> toolkit;  ///< The root of the one that it is configured with.
  std::optional<bool> wants_cuda;
  /// Architecture lists from its CMake cache, by variable.
  std::map<std::string, std::string> architectures;
};

/// A package of an accelup environment whose files are not as they were installed.
struct DamagedPackage {
  std::string environment;
  std::string package;
  std::vector<std::string> files;  ///< The first few.
  bool is_active = false;
};

/// A library that an entry point lacks, and that an accelup environment has.
struct StoredLibrary {
  std::string environment;
  std::string name;  ///< As the entry point asks for it.
  std::string path;
};

struct Snapshot {
  System system;
  Fact<std::vector<Device>> devices;
  std::map<std::string, std::string> variables;  ///< Only those that matter.
  std::vector<Origin> origins;
  std::vector<std::string> modules;
  std::vector<SearchFolder> library_path;
  /// Folders that `ld.so.conf` names, whether or not the cache has caught up.
  std::vector<std::string> configured_folders;
  std::vector<LibraryFile> library_files;  ///< Every vendor library found, used or not.
  std::vector<Component> components;
  std::vector<Compiler> compilers;
  std::optional<Build> build;
  NvidiaFacts nvidia;
  // Null where that vendor's files were not looked at. Pointers keep its header out of this one.
  std::shared_ptr<const AmdFacts> amd;
  std::shared_ptr<const AscendFacts> ascend;
  std::shared_ptr<const IntelFacts> intel;
  std::optional<WindowsFacts> windows;
  std::optional<WslFacts> wsl;
  Fact<PythonEnvironment> python;
  std::vector<EntryPoint> entry_points;
  std::vector<DamagedPackage> damaged_packages;
  std::vector<StoredLibrary> stored_libraries;  ///< The usual environment's come first.
  std::vector<Message> unreadable;              ///< What the probes had to go without.
};

}  // namespace accelup
