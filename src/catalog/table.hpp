#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"

namespace accelup::catalog {

class Table;

class Row {
 public:
  Row(const Table& table, std::vector<std::string_view> cells)
      : table_(&table), cells_(std::move(cells)) {}

  /// Empty where the table does not know.
  [[nodiscard]] std::string_view text(std::string_view column) const;
  [[nodiscard]] std::optional<Version> version(std::string_view column) const;
  /// Whether the cell ends in `?`: it was not checked against a source, so no error may rest on it.
  [[nodiscard]] bool is_unchecked(std::string_view column) const;
  [[nodiscard]] size_t width() const { return cells_.size(); }

 private:
  [[nodiscard]] std::string_view cell(std::string_view column) const;

  const Table* table_;
  std::vector<std::string_view> cells_;
};

/// Tab-separated text: `#` comments, a line of column names, and rows.
class Table {
 public:
  explicit Table(std::string_view text);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  [[nodiscard]] const std::vector<std::string_view>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Row* find(std::string_view column, std::string_view value) const;

 private:
  std::vector<std::string_view> columns_;
  std::vector<Row> rows_;
};

/// The table at `data/NAME.tsv`, parsed on first use.
const Table& table(const std::string& name);

}  // namespace accelup::catalog
