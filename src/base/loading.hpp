#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "base/version.hpp"

// What a process loads, and the GPU code in it.
namespace accelup {

/// How the loader came to a file.
enum class Via : uint8_t {
  path,
  interpreter,
  preload,
  rpath,
  ld_library_path,
  runpath,
  cache,
  default_folder,
  mapped,  ///< Seen in a running process, so how is not known.
  // Windows' places.
  application_folder,
  dll_directory,  ///< The loaded DLL's own folder, or one added as by `os.add_dll_directory`.
  system_folder,
  working_folder,
  path_variable,
};

/// Whether a library is loaded at start or import, or only once the GPU is used.
enum class Phase : uint8_t { start, gpu_use };

struct LibraryFile {
  std::string path;
  std::string real_path;
  uint64_t size = 0;
  std::optional<std::string> product;  ///< `cudnn`, `cublas`, `driver`; none if no vendor's.
  std::optional<Version> version;
  std::optional<std::string> package;  ///< The Python distribution that installed it.
  bool is_stub = false;                ///< Made only to be linked against.
  std::optional<Version> linker;       ///< For a DLL, the MSVC that linked it: 14.39.
};

/// A file that a search would find, and where in the search.
struct Candidate {
  LibraryFile file;
  Via via = Via::path;
  std::string folder;     ///< The entry of the search path, as written there.
  uint32_t position = 0;  ///< That entry's place, from 1; 0 where there is no list.
};

/// One request to the loader, and its answer.
struct Library {
  std::string name;
  std::string needed_by;
  Phase phase = Phase::start;
  bool is_opened = false;  ///< Asked for with `dlopen`, not linked.
  std::optional<Candidate> found;
  /// Other copies that the same search would have reached later.
  std::vector<Candidate> hidden;
  /// Files of that name built for another word size or processor.
  std::vector<std::string> passed_over;
  /// Set if the search ended at a file that cannot be loaded.
  std::optional<Message> damage;
};

struct MissingVersion {
  std::string version;  ///< `GLIBCXX_3.4.32`
  std::string needed_by;
  std::string provider;
};

struct MissingSymbol {
  std::string symbol;
  std::optional<std::string> version;
  std::string needed_by;
  std::optional<std::string> provider;  ///< The file that should have had it, where that is clear.
};

struct GpuTarget {
  std::string name;  ///< `sm_90a` is machine code and `compute_80` is PTX.
  uint32_t count = 0;
  uint32_t empty = 0;          ///< How many of those hold no kernel, like the linker's own entry.
  std::optional<Version> isa;  ///< The newest PTX version among them.
};

struct GpuCode {
  std::string path;
  std::vector<GpuTarget> targets;
  std::optional<Version> toolkit;  ///< The release that compiled it.
  /// False if the file keeps kernels in other forms too, so that what is listed proves only a yes.
  bool is_complete = true;
  std::optional<Message> damage;
};

enum class EntryKind : uint8_t { driver, program, framework, extension, process };

/// Something that a user starts or imports, with all that it will load.
struct EntryPoint {
  std::string name;  ///< A framework's or distribution's name, or the program's file name.
  EntryKind kind = EntryKind::program;
  std::string path;
  std::vector<Library> libraries;
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;
  std::vector<GpuCode> gpu_code;
  /// The newest glibc version that its own files ask for, and one that asks.
  std::optional<Version> glibc_needed;
  std::string glibc_needed_by;
  /// Likewise the newest MSVC that linked one of its DLLs which use the C++ runtime.
  std::optional<Version> msvc_needed;
  std::string msvc_needed_by;
  /// Preloads that the loader would skip, and other limits of the prediction.
  std::vector<Message> remarks;
};

}  // namespace accelup
