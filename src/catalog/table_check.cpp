#include "catalog/table_check.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "catalog/embedded.hpp"
#include "catalog/gpus.hpp"
#include "catalog/table.hpp"

namespace accelup::catalog {
namespace {

constexpr size_t row_limit = 20000;
constexpr size_t column_limit = 100;
constexpr size_t cell_limit = 1000;
constexpr size_t digits_limit = 5;

// Cells end up in paths, URLs and commands, so each kind allows only what it needs.

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(
      text, [&](char c) { return is_alphanumeric(c) || marks.find(c) != std::string_view::npos; });
}

bool is_name(std::string_view text) {
  return !text.empty() && is_alphanumeric(text.front()) && is_made_of(text, "._-+*:");
}

bool is_version(std::string_view text) {
  size_t digits = 0;
  for (const char c : text) {
    digits = is_digit(c) ? digits + 1 : 0;
    if (digits > digits_limit) return false;
  }
  return !text.empty() && is_digit(text.front()) && text.back() != '.' && is_made_of(text, ".") &&
         !contains(text, "..");
}

bool is_capability(std::string_view text) { return is_name(text) && parse_capability(text); }
bool is_size(std::string_view text) { return text.size() <= 13 && parse_number(text); }
bool is_prose(std::string_view text) { return printable(text) == text; }

bool is_relative_path(std::string_view text) {
  return std::ranges::all_of(split_keeping_empty(text, "/"), is_name);
}

bool is_url(std::string_view text) {
  return text.starts_with("https://") && is_made_of(text, "._-+:/%");
}

template <bool (*Test)(std::string_view)>
bool is_list_of(std::string_view text) {
  for (; !text.empty(); text = after(text, " ")) {
    if (!Test(before(text, " "))) return false;
  }
  return true;
}

using CellTest = bool (*)(std::string_view);

CellTest test_for(std::string_view column) {
  if (is_one_of(column, {"version", "cuda", "cudnn", "tensorrt", "isa", "branch", "glibc", "from",
                         "since", "wheel_since", "nvcc_version", "first_cuda", "last_cuda",
                         "first_opencv", "torch", "torchvision", "torchaudio"}) ||
      starts_with_any(column, {"python_", "gcc_", "clang_", "msc_ver_"}) ||
      contains(column, "driver_")) {
    return is_version;
  }
  if (column == "releases") return is_list_of<is_version>;
  if (is_one_of(column, {"sm_x86_64", "sm_aarch64"})) return is_list_of<is_capability>;
  if (column == "capability" || column.starts_with("sm_")) return is_capability;
  if (is_one_of(column, {"size", "download_bytes"})) return is_size;
  if (column == "sha256") return is_sha256;
  if (column == "path" || column == "folder") return is_relative_path;
  if (contains(column, "url") || column == "page") return is_url;
  if (is_one_of(column, {"names", "source", "title", "licence"})) return is_prose;
  if (is_one_of(column, {"name", "alias", "component", "platform", "variant", "extra", "wheel"})) {
    return is_name;
  }
  return is_list_of<is_name>;
}

/// Besides the first column.
bool is_required(std::string_view table, std::string_view column) {
  if (column == "cuda") return table != "frameworks/torch" && table != "frameworks/tensorflow";
  if (column == "variant") return table == "frameworks/torch";
  if (column == "names" || column == "capability") return table == "nvidia/gpu-names";
  return is_one_of(column, {"sources", "version", "isa", "name", "alias", "since", "first_cuda",
                            "driver_branch", "extra", "component", "platform", "releases", "size"});
}

/// The code asks for some rows of these by name.
bool keeps_its_rows(std::string_view table) {
  return is_one_of(table, {"vendors", "nvidia/architectures", "nvidia/components",
                           "nvidia/libraries", "nvidia/products"});
}

struct Column {
  std::string_view name;
  size_t place = 0;  ///< In the file.
  CellTest is_valid = nullptr;
  bool is_required = false;
};

std::vector<std::string_view> cells_of(std::string_view line) {
  auto cells = split_keeping_empty(line, "\t");
  for (std::string_view& cell : cells) cell = trim(cell, " ");
  return cells;
}

Result<std::vector<Column>, Message> columns_in(const std::string& table,
                                                const std::vector<std::string_view>& given) {
  std::string_view built_in = embedded_text(table + ".tsv");
  while (built_in.starts_with('#')) built_in = after(built_in, "\n");
  std::vector<Column> columns;
  for (const std::string_view name : cells_of(before(built_in, "\n"))) {
    const auto found = std::ranges::find(given, name);
    if (found == given.end()) {
      return msg("catalog.no_column", {{"table", table}, {"column", std::string(name)}});
    }
    columns.push_back({name, static_cast<size_t>(found - given.begin()), test_for(name),
                       columns.empty() || is_required(table, name)});
  }
  return columns;
}

std::optional<Message> append_row(std::string& text, const std::vector<Column>& columns,
                                  size_t width, std::string_view line) {
  auto cells = cells_of(line);
  // Editors trim the tabs of empty cells at the end. A lost tab shows, as `sources` is required.
  const bool is_short = std::ranges::any_of(
      columns, [&](auto& column) { return column.is_required && column.place >= cells.size(); });
  if (cells.size() > width || is_short) {
    return msg("catalog.wrong_width",
               {{"cells", std::to_string(cells.size())}, {"columns", std::to_string(width)}});
  }
  cells.resize(width);
  for (const Column& column : columns) {
    const std::string_view cell = cells[column.place];
    const std::string_view value = trim(cell, "?");
    if (value.empty() && column.is_required) {
      return msg("catalog.empty_cell", {{"column", std::string(column.name)}});
    }
    // A row that started with `#` or `[` would not read back as a row.
    if (cell.size() > cell_limit || starts_with_any(cell, {"#", "["}) ||
        (!value.empty() && !column.is_valid(value))) {
      return msg("catalog.bad_cell", {{"column", std::string(column.name)},
                                      {"value", std::string(cell.substr(0, 80))}});
    }
    text.append(cell).push_back('\t');
  }
  text.back() = '\n';
  return std::nullopt;
}

std::optional<Message> lost_row(const std::string& name, std::string_view text) {
  const Table built_in(embedded_text(name + ".tsv"));
  const Table updated(text);
  const std::string_view key = built_in.columns().front();
  for (const Row& row : built_in.rows()) {
    if (updated.find(key, row.text(key)) == nullptr) {
      return msg("catalog.lost_row", {{"table", name}, {"row", std::string(row.text(key))}});
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::string, Fault> checked_table(const std::string& name, size_t heading_line,
                                         std::span<const Line> lines) {
  std::string text;
  std::vector<Line> rows;
  for (const Line& line : lines) {
    if (line.text.starts_with('#')) {
      text.append(printable(line.text)).push_back('\n');
    } else {
      rows.push_back(line);
    }
  }
  if (rows.size() < 2) return Fault{heading_line, msg("catalog.no_rows", {{"table", name}})};
  if (rows.size() - 1 > row_limit) {
    return Fault{heading_line, msg("catalog.too_many_rows",
                                   {{"table", name}, {"limit", std::to_string(row_limit)}})};
  }
  const auto header = cells_of(rows.front().text);
  if (header.size() > column_limit) {
    return Fault{rows.front().number,
                 msg("catalog.too_many_columns",
                     {{"table", name}, {"limit", std::to_string(column_limit)}})};
  }
  const auto columns = columns_in(name, header);
  if (!columns) return Fault{rows.front().number, columns.error()};
  for (const Column& column : *columns) text.append(column.name).push_back('\t');
  text.back() = '\n';
  for (const Line& row : std::span(rows).subspan(1)) {
    if (auto fault = append_row(text, *columns, header.size(), row.text)) {
      return Fault{row.number, *fault};
    }
  }
  if (auto fault = keeps_its_rows(name) ? lost_row(name, text) : std::nullopt) {
    return Fault{heading_line, *fault};
  }
  return text;
}

}  // namespace accelup::catalog
