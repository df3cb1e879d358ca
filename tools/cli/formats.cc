#include "graft/tools/cli/formats.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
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
#include "graft/tools/cli/rows.h"

namespace graft::cli {
namespace {

using AppendCell = void (*)(std::string& out, std::string_view text);

std::vector<AppendCell> for_each_type(const Result& result, AppendCell (*choose)(DataType)) {
  std::vector<AppendCell> appenders(result.schema.size());
  std::ranges::transform(result.schema, appenders.begin(), choose, &Field::type);
  return appenders;
}

bool needs_no_escape(DataType type) { return can_write_stored(type) || type == TypeId::float64; }

void append_bare(std::string& out, std::string_view text) { out += text; }

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  out += text;
  out += '"';
}

// JSON has no number for NaN and the infinities.
void append_json_double(std::string& out, std::string_view text) {
  (absl::ascii_isdigit(text.back()) ? append_bare : append_quoted)(out, text);
}

AppendCell json_quoting(DataType type) {
  return needs_no_escape(type) ? append_quoted : append_json_string;
}

// Null for a type that goes by way of a Value.
AppendCell natural_json(DataType type) {
  if (is_json_literal(type)) return append_bare;
  if (type == TypeId::float64) return append_json_double;
  return is_json_string(type) ? json_quoting(type) : nullptr;
}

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
  const std::vector<AppendCell> appenders = for_each_type(
      result, [](DataType type) { return needs_no_escape(type) ? append_bare : append_csv_field; });
  write_rows(result, out, [&](std::string& text, const Row& row) {
    for (size_t i = 0; i < row.columns.size(); ++i) {
      const Column& column = row.columns[i];
      if (!column->is_null(row.index)) appenders[i](text, row.cell(column, row.index));
      text += ',';
    }
    text.back() = '\n';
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
  const std::vector<AppendCell> appenders = for_each_type(result, natural_json);
  write_rows(result, out, [&](std::string& text, const Row& row) {
    for (size_t i = 0; i < row.columns.size(); ++i) {
      const Column& column = row.columns[i];
      text += keys[i];
      if (column->is_null(row.index)) {
        text += "null";
      } else if (appenders[i]) {
        appenders[i](text, row.cell(column, row.index));
      } else {
        append_json_value(text, value_at(column, row.index), result.time_zone);
      }
    }
    text += "}\n";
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
  const std::vector<AppendCell> appenders = for_each_type(result, json_quoting);
  write_rows(result, out, [&](std::string& text, const Row& row) {
    text += row.is_first ? "[" : ",[";
    for (size_t i = 0; i < row.columns.size(); ++i) {
      if (i > 0) text += ',';
      if (row.columns[i]->is_null(row.index)) {
        text += "null";
      } else {
        appenders[i](text, row.cell(row.columns[i], row.index));
      }
    }
    text += ']';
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
