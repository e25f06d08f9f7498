#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/snapshot.hpp"

// Which versions of NVIDIA's wheels the frameworks ask for.
namespace accelup {

/// A framework's own requirements, with those that it makes through `cuda-toolkit[...]`.
std::vector<Requirement> nvidia_pins(const Snapshot& machine, const Framework& framework);

/// The specifiers of the first framework that names a wheel.
std::optional<std::string> pin_of(const Snapshot& machine, const std::string& wheel);

/// The wheel with cuDNN for a framework's CUDA, such as `nvidia-cudnn-cu12`. Empty without CUDA.
std::string cudnn_wheel_of(const Framework& framework);

}  // namespace accelup
