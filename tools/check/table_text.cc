#include "graft/tools/check/table_text.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

namespace graft::check {
namespace {

std::string listed(const auto& items, const auto& text_of) {
  return absl::StrJoin(items, ", ", [&](std::string* out, auto& item) { *out += text_of(item); });
}

std::string rows_text(const Table& table, std::string (*cell)(const Value&),
                      fmt::format_string<std::string> form) {
  return listed(table.rows, [&](const Row& row) { return fmt::format(form, listed(row, cell)); });
}

std::string columns_text(const Table& table) {
  const bool is_flat = table.layout == Layout::flat;
  std::string columns = listed(table.columns, [&](const Field& field) {
    return fmt::format("{} {}{}", field.name, to_sql(field.type),
                       field.nullable || !is_flat ? "" : " NOT NULL");
  });
  if (is_flat) return columns;
  return table.layout == Layout::structs ? fmt::format("r STRUCT<{}>", columns)
                                         : fmt::format("rs ARRAY<STRUCT<{}>>", columns);
}

std::string inserted_text(const Table& table) {
  if (table.layout == Layout::flat) return "VALUES " + rows_text(table, to_string, "({})");
  if (table.layout == Layout::structs) return "SELECT struct(*) FROM " + values_of(table);
  return "VALUES (array(" + rows_text(table, typed_text, "struct({})") + "))";
}

std::string source_of(const Table& table) {
  return table.claims.empty() ? table.name : "mock_" + table.name;
}

}  // namespace

std::string typed_text(const Value& value) {
  return value.is_null() ? fmt::format("CAST(NULL AS {})", to_sql(value.type())) : to_string(value);
}

std::vector<std::string> statements_for(const Table& table) {
  std::vector statements{
      fmt::format("CREATE OR REPLACE TABLE {} ({})", table.name, columns_text(table))};
  if (!table.rows.empty()) {
    statements.push_back(fmt::format("INSERT INTO {} {}", table.name, inserted_text(table)));
  }
  if (!table.claims.empty()) {
    statements.push_back(
        fmt::format("CREATE OR REPLACE TEMPORARY VIEW {} USING mock OPTIONS (table '{}'{})",
                    source_of(table), table.name, table.claims));
  }
  return statements;
}

std::string name_of(const Table& table) {
  if (table.layout == Layout::flat) return source_of(table);
  return fmt::format("(SELECT r.* FROM {}{})", source_of(table),
                     table.layout == Layout::list ? " LATERAL VIEW explode(rs) AS r" : "");
}

std::string values_of(const Table& table) {
  return "(VALUES " + rows_text(table, typed_text, "({})") + ")";
}

}  // namespace graft::check
