// What a table asks of each new row: NOT NULL, and the lengths of CHAR and VARCHAR.

#include "graft/algebra/data/column_builder.h"
#include "graft/session/tables/columns.h"

namespace graft::statements {

// Passes its child's rows on, and fails at a NULL where `schema` has none, or at a string with more
// characters than its column's limit.
GRAFT_NODE(ColumnCheckExec, Physical, (Schema, schema),
           (std::vector<std::optional<uint32_t>>, limits), (Physical, child));

namespace {

void check_not_null(const Field& field, const ColumnData& values, Selection rows) {
  if (field.nullable || !values.nulls) return;
  for (size_t i = 0; i < rows.size; ++i) {
    if (!values.is_null(rows[i])) continue;
    throw Error(
        "NOT_NULL_ASSERT_VIOLATION",
        fmt::format("The column `{}` is NOT NULL, but a new row has NULL in it.", field.name));
  }
}

void check_length(const Field& field, uint32_t limit, const Column& values, Selection rows) {
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  for (size_t i = 0; i < rows.size; ++i) {
    const Value text = value_at(values, rows[i]);
    if (text.is_null() || std::ranges::count_if(text.bytes(), starts_character) <= limit) continue;
    throw Error("EXCEED_LIMIT_LENGTH",
                fmt::format("The column `{}` takes at most {} characters, and a new row has more.",
                            field.name, limit));
  }
}

// Spaces past the limit go. Any other text that is too long stays so, for the check to find.
Expr fitted(const Expr& text, const ColumnDefinitionNode& column, Context& context) {
  if (!column.length) return text;
  const Expr limit = Literal(static_cast<int32_t>(*column.length));
  const Expr needed = call("length", {call("rtrim", {text}, context)}, context);
  const Expr cut = column.padded ? call("rpad", {text, limit, Literal(" ")}, context)
                                 : call("substring", {text, Literal(1), limit}, context);
  return CaseWhen({When(GreaterThan(needed, limit), text)}, cut);
}

}  // namespace

QueryPlans checked_rows(const Job& job, const Exprs& columns, const Plan& rows) {
  Exprs values;
  std::vector<std::optional<uint32_t>> limits;
  for (const AttributeRef& given : output_of(rows)) {
    const auto* column = columns[values.size()].as(ColumnDefinition);
    values.push_back(new_alias(fitted(given, *column, job.context()), column->name, job.context()));
    limits.push_back(column->length);
  }
  const Physical plan = QueryPlans(job, Stage::analyzed, Project(values, rows)).physical();
  return {job, Stage::physical, ColumnCheckExec(schema_of(columns), limits, plan)};
}

// RunColumnCheck: fails on a row that does not fit the columns of the table that it is written to.
GRAFT_RULE_TO(RunColumnCheck, Operator, .mandatory = true) {
  GRAFT_CASE((schema, limits, child), ColumnCheckExec(schema, limits, child)) {
    return [schema, limits, input = context.get<Execution>().prepare(child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        for (size_t i = 0; i < schema.size(); ++i) {
          check_not_null(schema[i], *batch.columns[i], rows);
          if (const auto limit = limits[i]) check_length(schema[i], *limit, batch.columns[i], rows);
        }
        sink(task, batch, rows);
      });
    };
  };
}

}  // namespace graft::statements
