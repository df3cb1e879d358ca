#include "graft/tools/cli/formats.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "graft/session/error_text.h"
#include "graft/session/text/cell_text.h"
#include "graft/session/text/table_text.h"
#include "graft/tools/cli/cells.h"

namespace graft::cli {
namespace {

// An empty string is quoted, which tells it from NULL.
void append_csv_field(std::string& out, std::string_view text) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (!text.empty() && std::ranges::none_of(text, is_special)) {
    out += text;
  } else {
    absl::StrAppend(&out, "\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
  }
}

void write_csv(const Result& result, Output& out) {
  for (const Field& field : result.schema) {
    append_csv_field(out.text, field.name);
    out.text += ',';
  }
  out.text.back() = '\n';
  CellText cell(result.time_zone);
  for_each_row(result, [&](const std::vector<Column>& columns, size_t row) {
    for (const Column& column : columns) {
      if (!column->is_null(row)) append_csv_field(out.text, cell(column, row));
      out.text += ',';
    }
    out.text.back() = '\n';
    out.end_row();
  });
}

// `{"a":`, `,"b":` and so on. JSON readers drop a repeated key, so a second `a` is `a_1`.
std::vector<std::string> json_keys(const Schema& schema) {
  absl::flat_hash_set<std::string> names;
  for (const Field& field : schema) names.insert(field.name);
  absl::flat_hash_map<std::string, int> repeats;
  std::vector<std::string> keys;
  for (const Field& field : schema) {
    std::string name = field.name;
    if (auto [repeat, is_first] = repeats.try_emplace(name); !is_first) {
      while (!names.insert(name).second) name = fmt::format("{}_{}", field.name, ++repeat->second);
    }
    std::string key = keys.empty() ? "{" : ",";
    append_json_string(key, name);
    keys.push_back(key + ':');
  }
  return keys;
}

void write_jsonl(const Result& result, Output& out) {
  const std::vector<std::string> keys = json_keys(result.schema);
  CellText cell(result.time_zone);
  for_each_row(result, [&](const std::vector<Column>& columns, size_t row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const Column& column = columns[i];
      out.text += keys[i];
      if (column->is_null(row)) {
        out.text += "null";
      } else if (is_json_literal(column->type)) {
        out.text += cell(column, row);
      } else if (is_json_string(column->type)) {
        append_json_string(out.text, cell(column, row));
      } else {
        append_json_value(out.text, value_at(column, row), result.time_zone);
      }
    }
    out.text += "}\n";
    out.end_row();
  });
}

void write_json(const Result& result, Output& out) {
  out.text += R"({"columns":[)";
  for (const Field& field : result.schema) {
    out.text += &field == result.schema.data() ? R"({"name":)" : R"(,{"name":)";
    append_json_string(out.text, field.name);
    out.text += R"(,"type":)";
    append_json_string(out.text, to_string(field.type));
    out.text += '}';
  }
  out.text += R"(],"rows":[)";
  CellText cell(result.time_zone);
  bool is_first = true;
  for_each_row(result, [&](const std::vector<Column>& columns, size_t row) {
    out.text += std::exchange(is_first, false) ? "[" : ",[";
    for (const Column& column : columns) {
      if (&column != columns.data()) out.text += ',';
      if (column->is_null(row)) {
        out.text += "null";
      } else {
        append_json_string(out.text, cell(column, row));
      }
    }
    out.text += ']';
    out.end_row();
  });
  out.text += "]}\n";
}

void report(const Error& error, const StatementText& statement, std::string_view format,
            Output& out) {
  if (format == "json") {
    out.text += R"({"error":{"class":)";
    append_json_string(out.text, error.error_class());
    out.text += R"(,"message":)";
    append_json_string(out.text, error.what());
    out.text += "}}\n";
  }
  out.flush();
  if (format != "json")
    fmt::println(stderr, "{}", error_text(error, statement.sql, statement.line));
}

}  // namespace

void write_result(const Result& result, std::string_view format, Output& out) {
  if (format == "json") return write_json(result, out);
  if (result.schema.empty()) return;
  if (format == "csv") return write_csv(result, out);
  if (format == "jsonl") return write_jsonl(result, out);
  append_table(result, out.text, [&] { out.end_row(); });
}

bool attempt(const StatementText& statement, std::string_view format, Output& out,
             absl::FunctionRef<void()> work) {
  try {
    work();
    out.flush();
    return true;
  } catch (const OutputFailure&) {
    throw;
  } catch (...) {
    report(current_error(), statement, format, out);
    return false;
  }
}

}  // namespace graft::cli
