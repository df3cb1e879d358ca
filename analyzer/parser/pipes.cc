// What follows `|>`.

#include "graft/algebra/plans/pipes.h"

#include "graft/algebra/plans/bag_operations.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/analyzer/parser/hints.h"
#include "graft/analyzer/parser/table_operators.h"
#include "graft/analyzer/parser/windows.h"

namespace graft::parser {
namespace {

[[noreturn]] void refuse(const Tokens& in, std::string error_class, const std::string& message) {
  throw Error(std::move(error_class), message, in.since(in.position()));
}

Plan set_columns(Tokens& in, Plan input) {
  do {
    const size_t start = in.position();
    std::string name = in.name();
    in.expect("=");
    input = in.finish(start, PipeSet(std::move(name), expression(in), std::move(input)));
  } while (in.accept(","));
  return input;
}

Expr dropped_column(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, UnresolvedColumn(NameParts{in.name()}));
}

void refuse_grouping_sets(const Tokens& in) {
  if ((in.at_any({"ROLLUP", "CUBE"}) && in.at("(", 1)) || (in.at("GROUPING") && in.at("SETS", 1)) ||
      in.at("ALL") || (in.at("WITH") && in.at_any({"ROLLUP", "CUBE"}, 1))) {
    refuse(in, "UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
           "`|> AGGREGATE` takes plain keys, and no ALL, ROLLUP, CUBE or GROUPING SETS.");
  }
}

Expr grouping_key(Tokens& in) {
  refuse_grouping_sets(in);
  const size_t start = in.position();
  return in.finish(start, as_position(named_expression(in)));
}

Plan aggregate(Tokens& in, Plan input) {
  Exprs aggregates = in.at("GROUP") && in.at("BY", 1) ? Exprs() : in.list(named_expression);
  Exprs keys = in.accept("GROUP", "BY") ? in.list(grouping_key) : Exprs();
  refuse_grouping_sets(in);
  return PipeAggregate(std::move(keys), std::move(aggregates), std::move(input));
}

Plan where(Tokens& in, Plan input) {
  const Expr condition = expression(in);
  if (in.at("WINDOW")) {
    refuse(in, "NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE",
           "`|> WHERE` takes no WINDOW clause; compute the window in `|> SELECT` first.");
  }
  return Filter(condition, std::move(input));
}

Plan one_pivot(Tokens& in, Plan input) {
  const bool is_pivot = in.at("PIVOT");
  Plan plan = pivoted(in, std::move(input));
  if (!in.at(is_pivot ? "UNPIVOT" : "PIVOT")) return plan;
  pivoted(in, plan);
  if (in.at_any({"PIVOT", "UNPIVOT"})) in.fail("`|>`");
  refuse(in, "NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT", "PIVOT and UNPIVOT each need their `|>`.");
}

Plan one_set_operation(Tokens& in, Plan input) {
  const bool is_union = in.at("UNION");
  const bool intersects = in.at("INTERSECT");
  const bool all = in.at("ALL", 1);
  in.take();
  in.accept_any({"ALL", "DISTINCT"});
  const Plans inputs{std::move(input), query_primary(in)};
  if (is_union) return all ? UnionAll(inputs) : UnionDistinct(inputs);
  if (intersects) return all ? IntersectAll(inputs) : Intersect(inputs);
  return all ? ExceptAll(inputs) : Except(inputs);
}

Plan ordered_or_limited(Tokens& in, Plan input) {
  Exprs order = ordering(in);
  if (in.at("WINDOW")) {
    refuse(in, "UNSUPPORTED_FEATURE.CLAUSE_WITH_PIPE_OPERATORS",
           "After `|>`, a WINDOW clause belongs to a SELECT.");
  }
  if (!in.at_any({"LIMIT", "OFFSET"})) {
    if (order.empty()) in.fail("a pipe operator, such as SELECT, WHERE or AGGREGATE");
    return PipeOrder(std::move(order), std::move(input));
  }
  if (order.empty()) return limited(in, std::move(input));
  refuse(in, "MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS",
         "After a pipe's ordering, LIMIT or OFFSET needs a `|>` of its own.");
}

Plan any_operator(Tokens& in, Plan input) {
  if (in.at("SELECT")) {
    const Hints hints(in);
    const bool distinct = select_quantifier(in);
    // Its WINDOW clause does not reach the operators before it.
    const Plan alone =
        with_named_windows(in, PipeSelect(distinct, in.list(named_expression), Values({}, {})));
    const Exprs& columns = alone.as(PipeSelect)->columns;
    return hints.on_result(PipeSelect(distinct, columns, hints.on_tables(std::move(input))),
                           columns);
  }
  if (in.accept("EXTEND")) {
    if (in.at("DISTINCT") && in.at_name(1) && !in.at("AS", 1)) in.fail("an expression");
    return PipeExtend(in.list(named_expression), std::move(input));
  }
  if (in.accept("SET")) return set_columns(in, std::move(input));
  if (in.accept("DROP")) return PipeDrop(in.list(dropped_column), std::move(input));
  if (in.accept("AS")) return SubqueryAlias({in.new_name()}, {}, std::move(input));
  if (in.accept("WHERE")) return where(in, std::move(input));
  if (in.accept("AGGREGATE")) return aggregate(in, std::move(input));
  if (in.at_any({"PIVOT", "UNPIVOT"})) return one_pivot(in, std::move(input));
  if (in.at("TABLESAMPLE")) return with_sample(in, std::move(input));
  if (Plan joined = one_join(in, input)) return joined;
  if (in.at_any({"UNION", "INTERSECT", "EXCEPT", "MINUS"})) {
    return one_set_operation(in, std::move(input));
  }
  return ordered_or_limited(in, std::move(input));
}

}  // namespace

Plan pipe_operator(Tokens& in, Plan input) {
  in.expect("|>");
  const size_t start = in.position();
  return in.finish(start, any_operator(in, std::move(input)));
}

}  // namespace graft::parser
