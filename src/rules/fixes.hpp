#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/snapshot.hpp"
#include "rules/finding.hpp"

// Building blocks of fixes.
namespace accelup::fix {

using Steps = std::vector<FixStep>;
using Arguments = std::vector<std::string>;

FixStep manual(Message text);
FixStep command(Message text, Arguments words);
FixStep as_root(Message text, Arguments words);
FixStep set_variable(Message text, std::string variable, std::string value);
FixStep prepend_to(Message text, std::string variable, std::string folder);
FixStep reboot();

/// Through uv in an environment that uv made, and else through that interpreter's pip.
FixStep pip_install(const Snapshot& machine, Message text, Arguments arguments);
FixStep pip_uninstall(const Snapshot& machine, Message text, Arguments packages);

/// Takes an entry out of a variable now, and out of the file or module that puts it there.
/// A variable that is not a list is unset.
Steps remove_entry(const Snapshot& machine, const std::string& variable, const std::string& entry);
/// Stops the loader from finding a file the way that it does now.
Steps stop_loading(const Snapshot& machine, const Library& library);

enum class Family : uint8_t { ubuntu, debian, fedora, redhat, arch, suse, other };
Family family_of(const Snapshot& machine);
bool uses_apt(const Snapshot& machine);
FixStep rebuild_initramfs(const Snapshot& machine, Message text);
/// Through the distribution's package manager.
FixStep install_packages(const Snapshot& machine, Message text, Arguments packages);
FixStep install_driver(const Snapshot& machine, Message text);
FixStep upgrade_driver(const Snapshot& machine, const Message& text);

/// Replaces a framework with a published build that fits the GPUs, the driver and Python.
/// No steps if the catalog has none.
Steps install_fitting_build(const Snapshot& machine, const Framework& framework);
/// The wheel that carries a product for a CUDA major, such as `nvidia-cublas-cu12`.
std::optional<std::string> wheel_for(std::string_view stem, uint32_t cuda_major);

}  // namespace accelup::fix
