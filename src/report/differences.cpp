#include "base/text.hpp"
#include "machine/names.hpp"
#include "machine/queries.hpp"
#include "report/overview.hpp"
#include "report/wording.hpp"
#include "rules/diagnose.hpp"
#include "rules/evidence.hpp"

namespace accelup {
namespace {

/// A machine's facts under names that mean the same on another machine.
class FactSheet {
 public:
  explicit FactSheet(const Snapshot& machine) {
    add_system(machine.system);
    add_devices(machine);
    for (const auto& [name, value] : machine.variables) {
      if (!contains(name, "JOB")) add("variable " + name, value);
    }
    for (const std::string& name : machine.modules) add("module", name);
    for (const ListedComponent& listed : list_components(machine)) {
      add("component " + listed.component.name,
          text_of(listed.component.version) + " " + listed.component.path);
    }
    if (machine.python.is_known()) {
      add("python", text_of(machine.python->version) + " " + machine.python->interpreter);
      for (const Package& package : machine.python->packages) {
        add("package " + package.name, package.version.text());
      }
    }
    for (const EntryPoint& entry : machine.entry_points) add_entry_point(entry);
    for (const Finding& finding : diagnose(machine).findings) {
      add("finding " + finding.id, name_of(finding.severity));
    }
  }

  [[nodiscard]] const std::map<std::string, std::string>& facts() const { return facts_; }

 private:
  void add(const std::string& name, const std::optional<std::string>& value) {
    if (!value) return;
    const auto [place, is_new] = facts_.emplace(name, *value);
    if (!is_new) place->second += ", " + *value;
  }

  template <class T, class Spell>
  void add(const std::string& name, const Fact<T>& fact, Spell spell) {
    if (fact.is_unknown()) add(name, "unknown");
    if (fact.is_known()) add(name, spell(*fact));
  }

  void add_system(const System& system) {
    add("os", name_of(system.os) + " " + system.architecture);
    if (system.distro) add("distro", *system.distro + " " + system.distro_version.value_or(""));
    add("kernel", system.kernel, std::identity());
    add("glibc", system.glibc, text_of);
    add("container", system.container, std::identity());
    add("secure boot", system.is_secure_boot_on, [](bool is_on) { return is_on ? "on" : "off"; });
    if (system.container.is_known()) {
      add("/dev/shm", system.shared_memory_bytes,
          [](uint64_t size) { return std::to_string(size); });
    }
  }

  void add_devices(const Snapshot& machine) {
    add("driver", machine.nvidia.driver, text_of);
    add("devices", machine.devices, [](auto& devices) { return std::to_string(devices.size()); });
    if (machine.nvidia.nodes.is_known()) {
      for (const DeviceNode& node : *machine.nvidia.nodes) {
        add("node " + node.path, name_of(node.access));
      }
    }
    for (size_t index = 0; machine.devices.is_known() && index < machine.devices->size(); ++index) {
      const Device& device = (*machine.devices)[index];
      add("device " + std::to_string(index), describe(device));
      add("device " + std::to_string(index) + " driver", device.kernel_driver, std::identity());
    }
  }

  void add_entry_point(const EntryPoint& entry) {
    const std::string name = entry.kind == EntryKind::process ? "process" : entry.name;
    if (entry.kind == EntryKind::program) add("program " + name, entry.path);
    for (const Library& library : entry.libraries) {
      if (!library.found) {
        add(name + " loads " + library.name, "missing");
        continue;
      }
      const LibraryFile& file = library.found->file;
      add(name + " loads " + library.name,
          file.real_path + (file.version ? " " + file.version->text() : ""));
    }
    for (const GpuCode& code : entry.gpu_code) {
      add(name + " targets", join(main_targets(code), " "));
    }
  }

  std::map<std::string, std::string> facts_;
};

}  // namespace

std::vector<Difference> differences(const Snapshot& left, const Snapshot& right) {
  std::map<std::string, Difference> all;
  const FactSheet left_sheet(left);
  const FactSheet right_sheet(right);
  for (const auto& [name, value] : left_sheet.facts()) all[name] = {name, value, std::nullopt};
  for (const auto& [name, value] : right_sheet.facts()) all[name] = {name, all[name].left, value};
  // A package that only one side has is one difference, not one for each library that it loads.
  const auto is_one_sided = [&](const std::string& fact) {
    const std::string_view entry = before(fact, " loads ");
    return entry != fact && entry != "process" &&
           (find_entry_point(left, entry) == nullptr || find_entry_point(right, entry) == nullptr);
  };
  std::vector<Difference> found;
  for (auto& [name, difference] : all) {
    if (difference.left != difference.right && !is_one_sided(name)) {
      found.push_back(std::move(difference));
    }
  }
  return found;
}

}  // namespace accelup
