#include "graft/plugins/jdbc/table.h"

#include <absl/container/flat_hash_set.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/registry.h"

namespace graft::jdbc {
namespace {

constexpr int64_t max_partitions = 100'000;

Schema schema_of(const Description& description) {
  Schema schema;
  absl::flat_hash_set<std::string> names;
  for (const RemoteColumn& column : description.columns) {
    if (!names.insert(column.field.name).second) {
      throw Error("COLUMN_ALREADY_EXISTS",
                  fmt::format("The query gives two columns named `{}`.", column.field.name));
    }
    schema.push_back(column.field);
  }
  return schema;
}

// The types that the options ask for.
Schema chosen_types(Schema schema, const Options& options, Context& context) {
  if (options.flag("preferTimestampNTZ") == false) {
    for (Field& field : schema) {
      if (field.type.is(TypeId::timestamp_ntz)) field.type = TypeId::timestamp;
    }
  }
  if (const auto custom = options.text("customSchema")) {
    const auto parser = context.get<const Registry>().find<Parser>("sql");
    const DataType columns = parser->type(fmt::format("struct<{}>", *custom), context);
    for (const Field& field : columns.fields()) {
      schema[find_column(schema, field.name, "customSchema")].type = field.type;
    }
  }
  return schema;
}

Int128 bound(const Options& options, std::string_view key, DataType type, Context& context) {
  const auto value = parse_value(options.required(key, "partitioned jdbc"), type,
                                 context.get<const Settings>().time_zone());
  if (value) return value->wide();
  throw invalid_options(fmt::format("The option `{}` must be a {}.", key, to_sql(type)));
}

// As in Spark, the bounds choose the stride alone: the first and the last range are open.
Exprs ranges_of(const Table& table, const Options& options, Context& context) {
  if (!options.contains("partitioncolumn") && !options.contains("lowerbound") &&
      !options.contains("upperbound")) {
    return {};
  }
  const uint32_t ordinal = find_column(
      table.schema, options.required("partitionColumn", "partitioned jdbc"), "partitionColumn");
  const DataType type = table.schema[ordinal].type;
  if (!type.is_numeric() && !type.is_datetime()) {
    throw invalid_options(fmt::format(
        "`partitionColumn` must be a number, a date or a timestamp, not {}.", to_sql(type)));
  }
  const DataType bound_type = type.is_numeric() ? TypeId::bigint : type;
  const Int128 lower = bound(options, "lowerBound", bound_type, context);
  const Int128 span = bound(options, "upperBound", bound_type, context) - lower;
  if (span < 0) throw invalid_options("`lowerBound` is greater than `upperBound`.");
  options.required("numPartitions", "partitioned jdbc");
  const Int128 count = std::min<Int128>(
      std::min(count_option(options, "numPartitions").value_or(1), max_partitions), span);
  if (count < 2 || table.forms[ordinal].order.empty() || !table.dialect->shares_snapshots) {
    return {};
  }

  const Expr column = InputColumn(ordinal, type);
  const auto at = [&](Int128 i) { return Value::of_integer(bound_type, lower + span * i / count); };
  if (!table.dialect->can_bind(at(1)) || !table.dialect->can_bind(at(count - 1))) {
    throw invalid_options("`lowerBound` and `upperBound` must be in the database's range.");
  }
  const auto cut = [&](Int128 i) { return Literal(at(i)); };
  Exprs ranges{Or(LessThan(column, cut(1)), IsNull(column))};
  for (Int128 i = 1; i + 1 < count; ++i) {
    ranges.push_back(And(GreaterThanOrEqual(column, cut(i)), LessThan(column, cut(i + 1))));
  }
  ranges.push_back(GreaterThanOrEqual(column, cut(count - 1)));
  return ranges;
}

}  // namespace

Table::Table(const Options& options, const Schema& wanted, Context& context)
    : database(options, context), pushdown(options) {
  const auto connection = database.connect(context);
  dialect = connection->dialect();
  from = table_in(options, *dialect);
  const Description description = connection->describe(from);
  rows = description.rows;

  const Schema own = schema_of(description);
  for (const Field& field : wanted.empty() ? chosen_types(own, options, context) : wanted) {
    const auto& [stored, its_forms, padded_length] =
        description.columns[find_column(own, field.name, "the schema")];
    const bool differs = field.type != stored.type;
    if (differs && field.type.is_nested()) {
      throw invalid_options(fmt::format("The column `{}` is {}, and cannot be read as {}.",
                                        field.name, to_sql(stored.type), to_sql(field.type)));
    }
    schema.push_back({stored.name, field.type, stored.nullable});
    forms.push_back(differs ? Forms{.read = its_forms.text} : its_forms);
    padded_lengths.push_back(differs ? 0 : padded_length);
    retyped.push_back(differs && !field.type.is(TypeId::string));
  }
  ranges = ranges_of(*this, options, context);
}

}  // namespace graft::jdbc
