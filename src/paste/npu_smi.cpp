// npu-smi info. Each chip has two rows: its name and health, and then its address and memory.
#include <utility>

#include "base/text.hpp"
#include "machine/device_names.hpp"
#include "paste/hardware.hpp"

namespace accelup::paste {
namespace {

struct FirstRow {
  std::string_view card;
  std::string_view name;
  std::string health;
};

/// The name is in the cell before the health, with or without the card's number.
std::optional<FirstRow> first_row_in(const std::vector<std::string_view>& cells) {
  for (size_t index = 1; index < cells.size(); ++index) {
    if (cells[index].size() <= 8 &&
        is_one_of(to_lower(cells[index]), {"ok", "warning", "alarm", "critical", "unknown"})) {
      return FirstRow{first_word(trim(cells.front())), last_word(cells[index - 1]),
                      to_lower(cells[index])};
    }
  }
  return std::nullopt;
}

/// As DCMI's levels are named.
std::optional<std::string> alarm_level(std::string_view health) {
  if (health == "warning") return "minor";
  if (health == "alarm") return "major";
  return health == "critical" ? std::optional("critical") : std::nullopt;
}

/// The row ends `0 / 0 3133 / 65536`: ordinary memory, and then HBM where there is some.
std::optional<uint64_t> memory_in(std::string_view cell) {
  std::optional<uint64_t> total;
  for (cell = after(cell, "/"); !cell.empty(); cell = after(cell, "/")) {
    if (const auto size = mebibytes_in(first_word(before(cell, "/")))) total = size;
  }
  return total;
}

}  // namespace

Sighting read_npu_smi(Lines lines) {
  Runs runs;
  std::optional<std::string> driver;
  bool is_in_table = false;
  bool is_second_row = false;
  for (const std::string_view line : lines) {
    if (contains(line, "dcmi ") && contains(line, " failed") && contains(line, "ret is ")) {
      runs.fail(line.substr(line.find("dcmi ")));
    }
    // The first number is the tool's own, and the second the driver's.
    if (const auto version = version_after(after(line, "npu-smi "), "Version:")) {
      driver = version->text();
    }
    if (contains(line, "NPU") && contains(line, "| Health")) {
      runs.start();
      is_in_table = true;
      is_second_row = false;
    }
    is_in_table &= !contains_any(line, {"Process id", "NVIDIA-SMI"});
    const auto cells = cells_of(line);
    if (cells.size() < 2) continue;
    // People leave out the heading, and then only a known family of chips will do.
    if (const auto row = first_row_in(cells);
        row && (is_in_table || starts_with_any(row->name, {"310", "910", "Ascend"}))) {
      Sighting& run = runs.current();
      if (const auto level = alarm_level(row->health); level && run.devices.size() < device_limit) {
        run.alarms.push_back(
            {std::to_string(parse_number(row->card).value_or(run.devices.size())), *level});
      }
      Device chip = device_named("ascend", row->name);
      chip.driver_version = driver;
      complete_from_catalog(chip);
      run.add(std::move(chip));
      is_second_row = true;
    } else if (std::exchange(is_second_row, false)) {
      Device& chip = runs.current().devices.back();
      chip.bus_id = bus_id_in(cells[cells.size() - 2]);
      chip.memory_bytes = memory_in(cells.back());
    }
  }
  return std::move(runs).latest();
}

}  // namespace accelup::paste
