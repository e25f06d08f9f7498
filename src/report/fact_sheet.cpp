#include "report/fact_sheet.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "machine/names.hpp"
#include "machine/queries.hpp"
#include "report/devices.hpp"
#include "report/findings.hpp"
#include "report/overview.hpp"
#include "rules/evidence.hpp"

namespace accelup {
namespace {

class FactSheet {
 public:
  FactSheet(const Snapshot& machine, const std::vector<Finding>& findings, Language language,
            Comparing comparing)
      : language_(language) {
    add(msg("difference.driver"), machine.nvidia.driver, text_of);
    add_other_drivers(machine);
    if (comparing == Comparing::nodes) {
      add_kinds_of_device(machine);
    } else {
      add_each_device(machine);
    }
    add_system(machine.system);
    add_software(machine);
    for (const Finding& finding : findings) {
      add(msg("difference.finding", {{"id", finding.id}}),
          said(text::severity_label(finding.severity)));
    }
    for (const std::string& name : machine.modules) add(msg("difference.module"), name);
    for (const auto& [name, value] : machine.variables) {
      const bool is_the_jobs =
          contains(name, "JOB") ||
          (comparing == Comparing::nodes &&
           contains_any(name, {"SLURM", "VISIBLE_DEVICES", "DEVICE_ORDINAL", "AFFINITY_MASK"}));
      if (!is_the_jobs) add(msg("difference.variable", {{"name", name}}), value);
    }
    for (const EntryPoint& entry : machine.entry_points) add_entry_point(entry);
  }

  std::vector<NamedFact> facts() && { return std::move(facts_); }

 private:
  static Message named(const std::string& name) {
    return msg("difference.named", {{"name", name}});
  }

  [[nodiscard]] std::string said(const Message& message) const {
    return words_in(language_, message);
  }

  void add(const Message& name, const std::optional<std::string>& value) {
    if (!value) return;
    const auto [place, is_new] = places_.emplace(words_in(Language::english, name), facts_.size());
    if (is_new) {
      facts_.push_back(
          {place->first, language_ == Language::english ? place->first : said(name), *value});
    } else {
      facts_[place->second].value += ", " + *value;
    }
  }

  template <class T, class Spell>
  void add(const Message& name, const Fact<T>& fact, Spell spell) {
    if (fact.is_unknown()) add(name, said(msg("difference.unknown")));
    if (fact.is_known()) add(name, spell(*fact));
  }

  void add_system(const System& system) {
    add(msg("difference.os"), name_of(system.os) + " " + system.architecture);
    if (system.distro)
      add(msg("difference.distro"), *system.distro + " " + system.distro_version.value_or(""));
    add(msg("difference.kernel"), system.kernel, std::identity());
    add(named("glibc"), system.glibc, text_of);
    add(msg("difference.container"), system.container, std::identity());
    add(msg("difference.secure_boot"), system.is_secure_boot_on,
        [&](bool is_on) { return said(is_on ? msg("difference.on") : msg("difference.off")); });
    if (system.container.is_known()) {
      add(named("/dev/shm"), system.shared_memory_bytes,
          [](uint64_t size) { return std::to_string(size); });
    }
  }

  void add_software(const Snapshot& machine) {
    for (const ListedComponent& listed : list_components(machine)) {
      add(msg("difference.component", {{"name", listed.component.name}}),
          text_of(listed.component.version) + " " + listed.component.path);
    }
    if (!machine.python.is_known()) return;
    add(named("python"), text_of(machine.python->version) + " " + machine.python->interpreter);
    for (const Package& package : machine.python->packages) {
      add(msg("difference.package", {{"name", package.name}}), package.version.text());
    }
  }

  void add_other_drivers(const Snapshot& machine) {
    std::set<std::string> drivers;
    for (const Device& device : machine.devices.value().value_or(std::vector<Device>())) {
      if (device.vendor == "nvidia") continue;
      if (auto driver = own_driver_of(machine, device)) drivers.insert(std::move(*driver));
    }
    for (const std::string& driver : drivers) add(msg("difference.driver"), driver);
  }

  void add_kinds_of_device(const Snapshot& machine) {
    std::vector<std::string> names;
    std::set<std::string> modules;
    std::set<std::string> memories;
    for (const Device& device : machine.devices.value().value_or(std::vector<Device>())) {
      names.push_back(describe(device));
      if (!device.kernel_driver.is_unknown())
        modules.insert(device.kernel_driver.value().value_or(said(msg("difference.missing"))));
      if (device.memory_bytes) memories.insert(size_text(*device.memory_bytes));
    }
    add(msg("difference.devices"), machine.devices,
        [&](auto&) { return names.empty() ? said(msg("fleet.no_devices")) : counted(names); });
    for (const std::string& name : modules) add(msg("fleet.fact_kernel_driver"), name);
    for (const std::string& size : memories) add(msg("fleet.fact_memory"), size);
  }

  void add_each_device(const Snapshot& machine) {
    add(msg("difference.devices"), machine.devices,
        [](auto& devices) { return std::to_string(devices.size()); });
    if (machine.nvidia.nodes.is_known()) {
      for (const DeviceNode& node : *machine.nvidia.nodes) {
        add(msg("difference.node", {{"path", node.path}}), name_of(node.access));
      }
    }
    for (size_t index = 0; machine.devices.is_known() && index < machine.devices->size(); ++index) {
      const Device& device = (*machine.devices)[index];
      const Message::Arguments which{{"index", std::to_string(index)}};
      add(msg("difference.device", which), describe(device));
      add(msg("difference.device_driver", which), device.kernel_driver, std::identity());
    }
  }

  void add_entry_point(const EntryPoint& entry) {
    const std::string name = entry.kind == EntryKind::process ? "process" : entry.name;
    if (entry.kind == EntryKind::program)
      add(msg("difference.program", {{"name", name}}), entry.path);
    for (const Library& library : entry.libraries) {
      const Message::Arguments arguments{{"name", name}, {"library", library.name}};
      const Message loads = entry.kind == EntryKind::process
                                ? msg("difference.process_loads", arguments)
                                : msg("difference.loads", arguments);
      if (!library.found) {
        add(loads, said(msg("difference.missing")));
        continue;
      }
      const LibraryFile& file = library.found->file;
      add(loads, file.real_path + (file.version ? " " + file.version->text() : ""));
    }
    for (const GpuCode& code : entry.gpu_code) {
      add(msg("difference.targets", {{"name", name}}), join(main_targets(code), " "));
    }
  }

  Language language_;
  std::vector<NamedFact> facts_;
  std::map<std::string, size_t> places_;
};

}  // namespace

std::vector<NamedFact> facts_of(const Snapshot& machine, const std::vector<Finding>& findings,
                                Language language, Comparing comparing) {
  return FactSheet(machine, findings, language, comparing).facts();
}

std::string counted(const std::vector<std::string>& names) {
  std::map<std::string, size_t> counts;
  for (const std::string& name : names) ++counts[name];
  std::vector<std::string> kinds;
  kinds.reserve(counts.size());
  for (const auto& [name, count] : counts)
    kinds.push_back(count == 1 ? name : std::to_string(count) + " × " + name);
  return join(kinds, ", ");
}

}  // namespace accelup
