#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

// Lines of evidence and judgements that several rules share.
namespace accelup {

/// How people write a name: `torch` is PyTorch and `cudnn` is cuDNN.
std::string title_of(std::string_view name);
std::string text_of(const std::optional<Version>& version);
/// `LD_LIBRARY_PATH`, `RPATH`, `ld.so.cache`; empty where there is no such name.
std::string label_of(Via via);
/// "NVIDIA H100 (sm_90)"
std::string describe(const Device& gpu);

/// Who asks for a library, which file loads and how it is found, and the copies hidden.
std::vector<Message> how_it_loads(const Library& library);
Message what_is_missing(const MissingSymbol& missing);
Message what_is_missing(const MissingVersion& missing);
Message what_is_installed(const Package& package);
/// The file and line or the module that sets a variable's entry, if that was found.
std::vector<Message> where_it_is_set(const Snapshot& machine, std::string_view variable,
                                     std::string_view value);

/// An error, unless the machine is known to have no NVIDIA GPU for anything to fail on.
Severity failure_on_gpu(const Snapshot& machine);
/// For a toolkit that can do nothing: an error, unless the work at hand does not use it.
Severity failure_of_toolkit(const Snapshot& machine);

}  // namespace accelup
