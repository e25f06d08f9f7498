#pragma once

#include <string>

#include "base/loading.hpp"
#include "binary/process.hpp"
#include "probe/probe.hpp"

namespace accelup {

/// Starts a model process that looks for hidden copies of vendors' libraries and the C++ runtime.
Process start_process(Probe& probe, const std::string& program);

/// A point in a process's life. What came before belongs to another entry point.
struct Mark {
  ObjectId objects = 0;
  size_t requests = 0;
};
Mark mark_of(const Process& process);

/// Lets the vendors' libraries open what they open at run time, then records all that the process
/// has loaded since a mark, and what is missing from it.
EntryPoint finish_entry_point(Process& process, Mark since, EntryPoint entry);

/// The GPU code in an ELF file, a cubin, or a bare fatbin or offload bundle. Nothing if it has
/// none.
std::optional<GpuCode> read_gpu_code(Probe& probe, const std::string& path);
/// Adds the GPU code of the entry point's own file, and of the libraries that are no vendor's.
void add_gpu_code(Probe& probe, EntryPoint& entry);

/// Whether a mangled name is in one of PyTorch's C++ namespaces.
bool is_torch_symbol(std::string_view symbol);

}  // namespace accelup
