#pragma once

#include <cstdint>
#include <vector>

#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

// A library that is not found. What else is installed decides which fault that is.
namespace accelup {

enum class MissCause : uint8_t { in_environment, off_path, other_cudnn, other_cuda, absent };

struct Miss {
  const Library* library;
  MissCause cause;
  const LibraryFile* other;  ///< The copy off the path, or the one of another major.
  const StoredLibrary* stored = nullptr;
};

/// Whether it is one that a desktop has and a server lacks, as OpenCV's windows need.
bool is_of_the_desktop(const Library& library);

std::vector<Miss> misses_of(const Snapshot& machine, const EntryPoint& entry, MissCause cause);

/// The copies in the first environment that has every one of these libraries, or none.
std::vector<const StoredLibrary*> stored_together(const Snapshot& machine,
                                                  const std::vector<std::string>& names);
/// How to start a program where it finds the library. `program` is empty if it is not known.
FixStep enter_environment_of(const StoredLibrary& library, const std::string& program);

}  // namespace accelup
