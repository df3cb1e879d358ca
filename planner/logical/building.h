#pragma once

// Pieces of plans that several rules build.

#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

inline Expr null_of(DataType type) { return Literal(Value::null(type)); }
inline ColumnId id_of(const Expr& named) {
  return named.is(Alias) ? named.as(Alias)->id : named.as(Attribute)->id;
}
// `value` under the name and id of `column`, whose own definition is going away.
inline Expr redefined(const AttributeRef& column, Expr value) {
  return Alias(std::move(value), column->name, column->id);
}
inline Exprs columns_of(const Plan& plan) { return to_exprs(output_of(plan)); }

template <class T>
std::vector<T> concatenated(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}
// The elements for which `keep` is true.
template <class T>
std::vector<T> only(std::vector<T> list, const auto& keep) {
  std::erase_if(list, [&](const T& element) { return !keep(element); });
  return list;
}
// Without the later copies of each deterministic expression.
Exprs without_repeats(const Exprs& exprs);

Exprs substituted(const Exprs& exprs, const Substitution& replacements);
// The same for named expressions, which keep their names and ids.
Exprs inlined(const Exprs& named, const Substitution& replacements);
// What maps each of `from` to the expression at its position.
Substitution by_position(const Attributes& from, const Exprs& to);

// `plan` under these conjuncts, which follow those of a Filter that is there already.
Plan filtered(const Plan& plan, const Exprs& conditions);
// `plan` with exactly these columns.
Plan projected(const Plan& plan, Exprs columns);
// `plan` with more columns.
Plan extended(const Plan& plan, const Exprs& columns);
Plan one_row();
// No rows, and the columns of `plan`.
Plan emptied(const Plan& plan);

// A copy of a plan with no subqueries, that can stand beside it in one tree.
struct Copy {
  Plan plan;
  Substitution columns;  // the copy's, for those of the original
};
Copy fresh_copy(const Plan& plan, Context& context);

// An Aggregate's `aggregates` in two steps: Aliases of the bare AggregateCalls, and the original
// columns over what `finish(column, call)` makes of each.
struct AggregateSteps {
  Exprs calls;
  Exprs results;
};
AggregateSteps split_aggregates(const Exprs& aggregates,
                                absl::FunctionRef<Expr(const Expr&, const Expr&)> finish);

// `value`, or where that is NULL, what `aggregate_call` gives for no rows: 0 for a count.
Expr or_empty_result(const Expr& value, const Expr& aggregate_call, Context& context);

// Makes each Attribute as nullable as the column that it reads.
Plan with_exact_nullability(const Plan& plan);

}  // namespace graft::optimizer
