// Where PostgreSQL agrees with Spark. Its numbers compare as Spark's do, NaN included. Its strings
// do under the collation "C" in UTF-8, and are equal when their bytes are under the default one.

#include "graft/plugins/postgres/dialect.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <map>

#include "graft/algebra/data/calendar.h"
#include "graft/files/text_encoding.h"
#include "graft/plugins/postgres/types.h"

namespace graft::postgres {
namespace {

using namespace database;

bool is_plain_text(std::string_view bytes) {
  return valid_utf8_prefix(bytes) == bytes.size() && !absl::StrContains(bytes, '\0');
}

// Well inside PostgreSQL's range, which starts in 4713 BC.
bool is_in_range(int64_t days) {
  return days > days_since_epoch({-4700, 1, 1}) && days < days_since_epoch({290'000, 1, 1});
}

class PostgresDialect final : public Dialect {
 public:
  PostgresDialect() {
    truncate = "TRUNCATE TABLE {0}";
    shares_snapshots = true;
    max_parameters = 20'000;
  }

  std::string fold(std::string_view name) const override { return absl::AsciiStrToLower(name); }
  std::string marker(size_t parameter) const override { return fmt::format("${}", parameter); }
  std::string column_type(DataType type) const override { return name_for(type); }

  bool can_bind(const Value& value) const override {
    const DataType type = value.type();
    if (type.is(TypeId::string)) return is_plain_text(value.bytes());
    if (type.is(TypeId::date)) return is_in_range(value.integer());
    return type.is_datetime() ? is_in_range(day_of(value.integer())) : oid_for(type) != 0;
  }

  std::string spell(std::string_view function, DataType operand, DataType result) const override {
    static const std::map<std::string_view, std::string> patterns = {
        {"<=>", "{0} IS NOT DISTINCT FROM {1}"},
        {"like", "{0} LIKE {1} ESCAPE ''"},
        {"startswith", "starts_with({0}, {1})"},
        {"endswith", "starts_with(reverse({0}), reverse({1}))"},
        {"contains", "strpos({0}, {1}) > 0"},
        {"+", "({0} + {1})"},
        {"-", "({0} - {1})"},
        {"*", "({0} * {1})"},
    };
    if (const auto found = patterns.find(function); found != patterns.end()) return found->second;
    if (function == "cast") return fmt::format("CAST({{0}} AS {})", name_for(result));
    if (function == "min" || function == "max") {
      const bool has_it = !operand.is(TypeId::boolean) && !operand.is(TypeId::binary);
      return has_it ? absl::AsciiStrToUpper(function) + "({0})" : "";
    }
    // A sum of floats that overflows is an error here, and infinite in Spark.
    if (!operand.is_numeric() || operand.is_floating()) return {};
    if (function == "sum") {
      // Through text, so that a column that has since got fractions fails and is not rounded.
      return operand.is_integral() ? "CAST(CAST(SUM({0}) AS text) AS bigint)" : "SUM({0})";
    }
    if (function != "avg") return {};
    if (operand.is_integral()) return "CAST(SUM({0}) AS double precision) / COUNT({0})";
    // Its own AVG rounds to about 16 digits.
    return fmt::format("ROUND(CAST(SUM({{0}}) AS numeric(200,80)) / COUNT({{0}}), {})",
                       result.scale());
  }
};

// `read` gives a text that may have any collation.
Forms text_forms(const std::string& read, bool has_default_collation, bool is_utf8) {
  Forms forms{.read = read, .text = read};
  if (!is_utf8) return forms;
  forms.order = read + " COLLATE \"C\"";
  forms.equality = has_default_collation ? read : forms.order;
  return forms;
}

std::string text_at(const Result& result, int row, int column) {
  return PQgetvalue(result.get(), row, column);
}

// The facts that a row description lacks: a row for each column, with its type's category and
// whether it has the default collation.
Result column_facts(Client& client, const std::string& table, const PGresult* columns) {
  std::vector<std::string> rows;
  for (int i = 0; i < PQnfields(columns); ++i) {
    const Oid oid = PQftype(columns, i);
    const std::string name = absl::StrReplaceAll(PQfname(columns, i), {{"\"", "\"\""}});
    rows.push_back(fmt::format("({}, {}::oid, {})", i, oid,
                               oid == text_oid || oid == varchar_oid
                                   ? fmt::format("pg_collation_for(t.\"{}\")", name)
                                   : "''"));
  }
  return client.run(
      fmt::format("SELECT typcategory, its_collation = '\"default\"' FROM (SELECT) one "
                  "LEFT JOIN (SELECT * FROM {} WHERE false) t ON true, "
                  "LATERAL (VALUES {}) c (position, type, its_collation) "
                  "JOIN pg_type ON pg_type.oid = c.type ORDER BY position",
                  table, absl::StrJoin(rows, ", ")),
      {});
}

// What the catalog knows of a table that is no view or query.
void add_table_facts(Client& client, const std::string& table, Description& description) {
  const Parameter name[] = {{text_oid, table}};
  const Result facts = client.run(
      "SELECT attname, reltuples, attnotnull AND NOT EXISTS (SELECT FROM pg_constraint "
      "WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated) "
      "FROM pg_class c JOIN pg_attribute ON attrelid = c.oid "
      "WHERE c.oid = to_regclass($1) AND relkind IN ('r', 'p', 'm') AND attnum > 0",
      name);
  for (int row = 0; row < PQntuples(facts.get()); ++row) {
    if (const double rows = std::stod(text_at(facts, row, 1)); rows > 0) description.rows = rows;
    if (text_at(facts, row, 2) != "t") continue;
    for (RemoteColumn& column : description.columns) {
      if (column.field.name == text_at(facts, row, 0)) column.field.nullable = false;
    }
  }
}

}  // namespace

std::shared_ptr<const Dialect> dialect() {
  static const auto shared = std::make_shared<PostgresDialect>();
  return shared;
}

// A row description gives a domain's base type.
Description describe(Client& client, const std::string& table) {
  const Result described = client.describe("SELECT * FROM " + table, {});
  const PGresult* columns = described.get();
  Description description;
  if (PQnfields(columns) == 0) return description;
  const Result facts = column_facts(client, table, columns);
  const char* encoding = PQparameterStatus(client.handle(), "server_encoding");
  const bool is_utf8 = encoding && std::string_view(encoding) == "UTF8";

  for (int i = 0; i < PQnfields(columns); ++i) {
    const Oid oid = PQftype(columns, i);
    const int modifier = PQfmod(columns, i);
    RemoteColumn column{{PQfname(columns, i), type_for(oid, modifier)}, {.text = "{0}::text"}};
    DataType& type = column.field.type;
    if (oid == text_oid || oid == varchar_oid) {
      column.forms = text_forms("{0}", text_at(facts, i, 1) == "t", is_utf8);
    } else if (oid == char_oid && modifier > 4) {
      // A cast to text drops the padding.
      column.padded_length = modifier - 4;
      column.forms = text_forms(fmt::format("rpad({{0}}, {})", modifier - 4), false, is_utf8);
    } else if (!type && text_at(facts, i, 0) == "A") {
      type = DataType::array(TypeId::string);
      column.forms.read = "{0}::text[]";
    } else if (!type) {
      type = TypeId::string;
      column.forms = text_forms("{0}::text", false, is_utf8);
    } else if (!type.is_nested() && oid != char_oid) {
      column.forms.equality = column.forms.order = "{0}";
    }
    description.columns.push_back(std::move(column));
  }
  if (!table.starts_with('(')) add_table_facts(client, table, description);
  return description;
}

}  // namespace graft::postgres
