#pragma once

#include <functional>
#include <vector>

#include "base/loading.hpp"
#include "binary/process.hpp"

namespace accelup {

struct LinkProblems {
  std::vector<MissingVersion> versions;
  std::vector<MissingSymbol> symbols;  ///< The first few of each file.
};

/// Names the loaded file that a symbol plainly belongs to, as `ncclCommInit` does to NCCL.
using ProviderGuess = std::function<std::optional<std::string>(std::string_view symbol)>;

/// The symbol versions and symbols that the objects from `first` on need and would not get, as `ldd
/// -r` finds them. A symbol is not listed if a missing library or version already accounts for it.
LinkProblems check_links(const Process& process, ObjectId first,
                         const ProviderGuess& guess_provider);

}  // namespace accelup
