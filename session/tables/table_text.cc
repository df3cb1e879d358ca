#include "graft/session/tables/table_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graft/algebra/plans/catalog_statements.h"

namespace graft::statements {
namespace {

std::string column_text(const ColumnDefinitionNode& column, Quoting quoting) {
  std::string text = name_text(column.name, quoting) + " ";
  text += column.length ? fmt::format("{}({})", column.padded ? "CHAR" : "VARCHAR", *column.length)
                        : to_sql(column.type);
  if (!column.nullable) text += " NOT NULL";
  if (column.default_value) text += " DEFAULT " + column.default_text;
  if (column.comment) text += " COMMENT " + string_text(*column.comment);
  return text;
}

std::string indented_list(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format(" (\n  {})", fmt::join(lines, ",\n  "));
}

std::string comment_clause(const StoredTable& table) {
  return table.comment.empty() ? "" : "\nCOMMENT " + string_text(table.comment);
}

std::string table_clauses(const StoredTable& table, Quoting quoting) {
  std::vector<std::string> columns;
  std::vector<std::string> partitioning;
  for (const Expr& definition : table.columns) {
    const auto* column = definition.as(ColumnDefinition);
    columns.push_back(column_text(*column, quoting));
    if (columns.size() + table.partition_columns > table.columns.size()) {
      partitioning.push_back(name_text(column->name, quoting));
    }
  }
  std::vector<std::string> options;
  for (const auto& [key, value] : table.source.options) {
    if (key != "path") options.push_back(string_text(key) + " = " + string_text(value));
  }

  std::string text = indented_list(columns) + "\nUSING " + name_text(table.source.name, quoting);
  if (!options.empty()) text += "\nOPTIONS" + indented_list(options);
  if (!partitioning.empty()) {
    text += fmt::format("\nPARTITIONED BY ({})", fmt::join(partitioning, ", "));
  }
  text += comment_clause(table);
  const auto path = table.source.options.text("path");
  if (path && table.source.home == Home::external) text += "\nLOCATION " + string_text(*path);
  return text;
}

}  // namespace

std::string name_text(std::string_view name, Quoting quoting) {
  const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const bool is_word =
      !name.empty() && !absl::ascii_isdigit(name[0]) && std::ranges::all_of(name, in_word);
  if (is_word && quoting == Quoting::where_needed) return std::string(name);
  return "`" + absl::StrReplaceAll(name, {{"`", "``"}}) + "`";
}

std::string string_text(std::string_view text) {
  return "'" + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}) + "'";
}

std::string create_statement(const TableName& name, const StoredTable& table, Quoting quoting) {
  std::vector<std::string> parts;
  for (const std::string& part : name) parts.push_back(name_text(part, quoting));
  if (!table.is_view()) {
    return fmt::format("CREATE TABLE {}{}", fmt::join(parts, "."), table_clauses(table, quoting));
  }
  const ViewText& view = table.view_text;
  return fmt::format("CREATE VIEW {}{}{}{}\nAS {}", fmt::join(parts, "."),
                     view.columns.empty() ? "" : " ", view.columns, comment_clause(table),
                     view.query);
}

}  // namespace graft::statements
