// Where SQLite agrees with Spark: on integers, reals and, under the collation BINARY, text, as long
// as each value has its column's type. It has no decimals or dates.

#include "graft/plugins/sqlite/dialect.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <cmath>
#include <cstring>
#include <map>

#include "graft/files/text_encoding.h"
#include "graft/plugins/sqlite/values.h"

namespace graft::sqlite {
namespace {

using namespace database;

constexpr const char* as_text = "CAST({0} AS TEXT)";

class SqliteDialect final : public Dialect {
 public:
  SqliteDialect() {
    quote = '`';
    shares_snapshots = true;
    max_parameters = 10'000;
  }

  std::string column_type(DataType type) const override { return declaration_of(type); }

  bool can_bind(const Value& value) const override {
    const DataType type = value.type();
    if (type.is_floating()) return !std::isnan(value.real());
    if (type.is(TypeId::string)) return valid_utf8_prefix(value.bytes()) == value.bytes().size();
    return type.is_integral() || type.is(TypeId::boolean);
  }

  std::string spell(std::string_view function, DataType operand, DataType result) const override {
    // Its LIKE ignores letter case.
    static const std::map<std::string_view, std::string> patterns = {
        {"<=>", "{0} IS {1}"},
        {"startswith", "instr({0}, {1}) = 1"},
        {"contains", "instr({0}, {1}) > 0"},
        {"min", "MIN({0})"},
        {"max", "MAX({0})"},
    };
    if (const auto found = patterns.find(function); found != patterns.end()) return found->second;
    if (function == "cast" && result.is_integral()) return "{0}";
    if (function == "cast") return result.is(TypeId::float64) ? "CAST({0} AS REAL)" : "";
    // It adds reals in its own way, and gives NULL for NaN.
    if (!operand.is_integral()) return {};
    return function == "sum" ? "SUM({0})" : function == "avg" ? "AVG({0})" : "";
  }
};

struct Untyped {
  RemoteColumn* column;
  // SQLite stores 10.00 as an integer, which is no reason to cut 9.99 down to one when it is added.
  bool takes_fractions;
};

// Gives the columns that declare no type the narrowest one that holds all of their values.
void infer_types(File& file, const std::string& table, const std::vector<Untyped>& columns) {
  const auto stored = [](std::string* out, const Untyped& each) {
    *out += fmt::format("group_concat(DISTINCT typeof({}))", quoted_name(each.column->field.name));
  };
  const Statement query =
      file.prepare(fmt::format("SELECT {} FROM {}", absl::StrJoin(columns, ", ", stored), table));
  file.step(query.get());
  for (int i = 0; const auto& [column, takes_fractions] : columns) {
    const auto* kinds = reinterpret_cast<const char*>(sqlite3_column_text(query.get(), i++));
    const auto has = [&](const char* kind) { return kinds && std::strstr(kinds, kind); };
    if (has("blob")) {
      column->field.type = TypeId::binary;
      column->forms.read = "CAST({0} AS BLOB)";
    } else if (has("text") || !(has("real") || has("integer"))) {
      column->field.type = TypeId::string;
      column->forms.read = as_text;
    } else if (has("real")) {
      column->field.type = TypeId::float64;
    } else {
      column->field.type =
          takes_fractions ? DataType::decimal(DataType::max_precision, 18) : TypeId::bigint;
    }
  }
}

void add_comparisons(RemoteColumn& column, bool is_utf8) {
  const auto& [name, type, nullable] = column.field;
  Forms& forms = column.forms;
  if (type.is_datetime() || type.is(TypeId::decimal) || type.is(TypeId::binary)) return;
  forms.equality = forms.read + (type.is(TypeId::string) ? " COLLATE BINARY" : "");
  if (is_utf8 || !type.is(TypeId::string)) forms.order = forms.equality;
  if (forms.read == as_text) return;
  forms.check = fmt::format("graft_check({{0}}, {}, '{}')", static_cast<int>(type.id()),
                            absl::StrReplaceAll(name, {{"'", "''"}, {"{", "{{"}, {"}", "}}"}}));
}

}  // namespace

std::shared_ptr<const Dialect> dialect() {
  static const auto shared = std::make_shared<SqliteDialect>();
  return shared;
}

Description describe(File& file, const std::string& table) {
  const Statement query = file.prepare("SELECT * FROM " + table);
  Description description;
  description.columns.resize(sqlite3_column_count(query.get()));
  std::vector<Untyped> undeclared;
  for (int i = 0; RemoteColumn& column : description.columns) {
    const char* written = sqlite3_column_decltype(query.get(), i);
    const std::string_view declaration = written ? written : "";
    column = {{sqlite3_column_name(query.get(), i++), declared_type(declaration)},
              {.text = as_text}};
    if (!column.field.type) undeclared.push_back({&column, names_a_decimal(declaration)});
  }
  if (!undeclared.empty()) infer_types(file, table, undeclared);
  const bool is_utf8 = file.texts("PRAGMA encoding").at(0) == "UTF-8";
  for (RemoteColumn& column : description.columns) add_comparisons(column, is_utf8);
  return description;
}

std::string quoted_name(std::string_view name) {
  return fmt::format("`{}`", absl::StrReplaceAll(name, {{"`", "``"}}));
}

}  // namespace graft::sqlite
