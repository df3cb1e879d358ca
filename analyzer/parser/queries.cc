#include <fmt/format.h>

#include "graft/algebra/plans/bag_operations.h"
#include "graft/algebra/plans/pipes.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/analyzer/parser/hints.h"
#include "graft/analyzer/parser/table_operators.h"
#include "graft/analyzer/parser/windows.h"

namespace graft::parser {
namespace {

Plan select_all(Plan child) {
  return Select(false, {Star(NameParts(), Exprs())}, {}, Expr(), {}, std::move(child));
}

Expr key(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, as_position(expression(in)));
}

// `a`, `(a, b)` or `()`.
Expr key_tuple(Tokens& in) {
  if (in.accept("(", ")")) return Tuple(Exprs());
  if (!in.at("(") || at_query(in, 1) || !in.at_any({",", ")"}, in.closing(0) + 1)) {
    return Tuple(Exprs{key(in)});
  }
  return Tuple(in.parenthesized([](Tokens& in) { return in.list(key); }));
}

// ROLLUP, CUBE or GROUPING SETS; or else what `otherwise` reads.
Expr multi_grouping(Tokens& in, Expr (*otherwise)(Tokens&)) {
  const size_t start = in.position();
  Expr grouping;
  if (in.accept("ROLLUP", "(")) {
    grouping = Rollup(in.list(key_tuple));
  } else if (in.accept("CUBE", "(")) {
    grouping = Cube(in.list(key_tuple));
  } else if (in.accept("GROUPING", "SETS", "(")) {
    const auto set = [](Tokens& in) { return multi_grouping(in, key_tuple); };
    grouping = GroupingSets(in.nested([&](Tokens& in) { return in.list(set); }));
  } else {
    return otherwise(in);
  }
  in.expect(")");
  return in.finish(start, std::move(grouping));
}

[[gnu::noinline]] Exprs group_by(Tokens& in) {
  const size_t start = in.position();
  Exprs keys = in.list([](Tokens& in) {
    return in.accept("(", ")") ? GroupingSets(Exprs{Tuple(Exprs())}) : multi_grouping(in, key);
  });
  if (!in.at_any({"WITH", "GROUPING"})) return keys;
  Exprs tuples;
  for (const Expr& one : keys) tuples.push_back(Tuple(Exprs{one}));
  if (in.accept("WITH", "ROLLUP")) return {in.finish(start, Rollup(std::move(tuples)))};
  if (in.accept("WITH", "CUBE")) return {in.finish(start, Cube(std::move(tuples)))};
  // `GROUP BY a, b GROUPING SETS (a)`: b is a key too, though of no set.
  const Expr sets = multi_grouping(in, [](Tokens& in) -> Expr { in.fail("ROLLUP or CUBE"); });
  return {in.finish(start, ChosenSets(std::move(keys), sets))};
}

Expr sort_key(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, sort_order(in, key(in)));
}

// `source` is absent unless FROM came first.
Plan select(Tokens& in, Plan source) {
  const size_t start = in.position();
  if (in.at("TRANSFORM", 1) && in.at("(", 2) && in.at_any({"USING", "ROW"}, in.closing(2) + 1)) {
    in.unsupported("TRANSFORM with a script");
  }
  const Hints hints(in);
  const bool distinct = select_quantifier(in);
  Exprs columns = in.list(named_expression);
  if (!source) source = in.accept("FROM") ? from_clause(in) : Values({}, {Tuple(Exprs())});
  source = with_lateral_views(in, hints.on_tables(std::move(source)));
  if (const size_t where = in.position(); in.accept("WHERE")) {
    source = in.finish(where, Filter(expression(in), std::move(source)));
  }
  Exprs grouping = in.accept("GROUP", "BY") ? group_by(in) : Exprs();
  const Expr having = in.accept("HAVING") ? expression(in) : Expr();
  const Plan plan =
      Select(distinct, std::move(columns), std::move(grouping), having, {}, std::move(source));
  return hints.on_result(with_named_windows(in, in.finish(start, plan)), plan.as(Select)->columns);
}

// A run of one set operator, with ALL each time or never, becomes one node.
Plans operands(Tokens& in, Plan first, Words spellings, Plan (*operand)(Tokens&)) {
  Plans inputs{std::move(first)};
  const bool all = in.at("ALL", 1);
  while (in.at("ALL", 1) == all && in.accept_any(spellings)) {
    in.accept_any({"ALL", "DISTINCT"});
    inputs.push_back(operand(in));
  }
  return inputs;
}

Plan intersected(Tokens& in, size_t start, Plan plan) {
  while (in.at("INTERSECT")) {
    const bool all = in.at("ALL", 1);
    Plans inputs = operands(in, std::move(plan), {"INTERSECT"}, query_primary);
    plan = in.finish(start, all ? IntersectAll(std::move(inputs)) : Intersect(std::move(inputs)));
  }
  return plan;
}

Plan intersection(Tokens& in) {
  const size_t start = in.position();
  return intersected(in, start, query_primary(in));
}

[[gnu::noinline]] Plan set_operation(Tokens& in, Plan first) {
  const bool all = in.at("ALL", 1);
  if (in.at("UNION")) {
    Plans inputs = operands(in, std::move(first), {"UNION"}, intersection);
    return all ? UnionAll(std::move(inputs)) : UnionDistinct(std::move(inputs));
  }
  Plans inputs = operands(in, std::move(first), {"EXCEPT", "MINUS"}, intersection);
  return all ? ExceptAll(std::move(inputs)) : Except(std::move(inputs));
}

Expr cluster_key(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, SortOrder(key(in), true, true));
}

Expr distribution_key(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, SortOrder(DistributionKey(expression(in)), true, true));
}

[[gnu::noinline]] Plan ordered_and_limited(Tokens& in, size_t start, Plan plan, bool piped) {
  if (Exprs order = ordering(in); !order.empty()) {
    if (piped) {
      plan = in.finish(start, PipeOrder(std::move(order), std::move(plan)));
    } else {
      const Plan ordered = ordered_under_hints(plan, order);
      plan = in.finish(start, ordered ? ordered : ordered_under_hints(select_all(plan), order));
    }
  }
  return limited(in, with_named_windows(in, std::move(plan)));
}

Plan definition(Tokens& in, bool recursive) {
  const size_t start = in.position();
  TableName name{in.name()};
  ColumnNames columns = in.at("(") && !at_query(in, 1) ? in.name_list() : ColumnNames();
  std::optional<uint64_t> levels;
  if (recursive && in.accept("MAX", "RECURSION", "LEVEL")) levels = whole_number(in);
  in.accept("AS");
  Plan plan = in.parenthesized(query);
  if (levels) plan = LevelLimit(*levels, std::move(plan));
  return in.finish(start, SubqueryAlias(std::move(name), std::move(columns), std::move(plan)));
}

Plan whole_query(Tokens& in) {
  const Plan with = in.at("WITH") ? with_clause(in) : Plan();
  const size_t start = in.position();
  Plan plan = intersection(in);
  bool piped = false;
  while (in.at_any({"UNION", "EXCEPT", "MINUS", "|>"})) {
    piped = in.at("|>");
    plan = piped ? intersected(in, start, pipe_operator(in, std::move(plan)))
                 : in.finish(start, set_operation(in, std::move(plan)));
  }
  plan = with_query_clauses(in, std::move(plan));
  plan = with_query_clauses(in, ordered_and_limited(in, start, std::move(plan), piped));
  return with ? Ref<WithKind>(with).with(With.body = std::move(plan)) : plan;
}

bool at_query_keyword(const Tokens& in, size_t ahead) {
  if (in.at("SELECT", ahead)) return true;
  // These words may also be names.
  return in.at_any({"WITH", "FROM", "VALUES", "TABLE"}, ahead) &&
         !in.at(TokenKind::end, ahead + 1) &&
         (!in.at(TokenKind::symbol, ahead + 1) || in.at_any({"(", "-"}, ahead + 1));
}

bool may_follow_query(const Tokens& in, size_t ahead) {
  return in.at(TokenKind::end, ahead) || at_query_clause(in, ahead) ||
         in.at_any({")", ";", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "OFFSET",
                    "|>", "SORT", "CLUSTER", "DISTRIBUTE"},
                   ahead);
}

}  // namespace

Plan query_primary(Tokens& in) {
  const size_t start = in.position();
  if (in.at("SELECT")) return select(in, Plan());
  if (in.at("(")) return in.parenthesized(query);
  if (in.at("VALUES")) return inline_table(in);
  if (in.accept("TABLE")) return in.finish(start, UnresolvedRelation(in.dotted_name()));
  if (!in.accept("FROM")) in.fail("a query");
  Plan source = from_clause(in);
  if (in.at("SELECT")) return select(in, std::move(source));
  if (in.accept("WHERE")) source = Filter(expression(in), std::move(source));
  return in.finish(start, in.at("|>") ? source : select_all(std::move(source)));
}

bool select_quantifier(Tokens& in) {
  if (in.accept("DISTINCT")) return true;
  if (!in.at_any({",", ".", "FROM", "AS"}, 1)) in.accept("ALL");
  return false;
}

Expr as_position(Expr key) {
  const auto* literal = key.as(Literal);
  if (!literal || !literal->value.type().is(TypeId::integer) || literal->value.is_null())
    return key;
  return Ordinal(literal->value.integer());
}

// An order of all the rows is an order of each partition too.
Exprs ordering(Tokens& in) {
  Exprs order;
  if (in.accept("ORDER", "BY")) {
    order = in.list(sort_key);
  } else if (in.accept("CLUSTER", "BY")) {
    order = in.list(cluster_key);
  } else {
    Exprs keys = in.accept("DISTRIBUTE", "BY") ? in.list(distribution_key) : Exprs();
    if (in.accept("SORT", "BY")) order = in.list(sort_key);
    order.insert(order.end(), keys.begin(), keys.end());
    return order;
  }
  if (in.at_any({"SORT", "CLUSTER", "DISTRIBUTE"}) && in.at("BY", 1)) {
    throw Error("UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
                "ORDER BY and CLUSTER BY go with no other clause that orders or distributes.",
                in.since(in.position()));
  }
  return order;
}

Plan limited(Tokens& in, Plan plan) {
  const size_t limit = in.position();
  const Expr count = !in.accept("LIMIT", "ALL") && in.accept("LIMIT") ? expression(in) : Expr();
  const Expr offset = in.accept("OFFSET") ? expression(in) : Expr();
  if (in.position() == limit) return plan;
  return in.finish(limit, UnresolvedLimit(count, offset, std::move(plan)));
}

// Each `(` of a run asks in its turn, and all that one look passes have the same answer.
bool at_query(const Tokens& in, size_t ahead) {
  if (!in.at("(", ahead)) return at_query_keyword(in, ahead);
  Tokens::OpeningRun& run = in.opening_run();
  const size_t first = in.position() + ahead;
  if (first < run.first || first >= run.end) {
    while (in.at("(", ahead) && may_follow_query(in, in.closing(ahead) + 1)) ++ahead;
    run = {first, in.position() + ahead, at_query_keyword(in, ahead)};
  }
  return run.is_query;
}

bool at_clause(const Tokens& in) {
  return in.at_any({"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "UNION",
                    "INTERSECT", "EXCEPT", "MINUS", "SELECT", "WINDOW", "LATERAL"}) ||
         (in.at_any({"SORT", "CLUSTER", "DISTRIBUTE"}) && in.at("BY", 1)) || at_query_clause(in);
}

Ref<WithKind> with_clause(Tokens& in) {
  const size_t start = in.position();
  in.expect("WITH");
  const bool recursive = in.at_name(1) && !in.at("AS", 1) && in.accept("RECURSIVE");
  Plans definitions = in.list([&](Tokens& in) { return definition(in, recursive); });
  return Ref<WithKind>(in.finish(start, With(recursive, std::move(definitions), Plan())));
}

Plan query(Tokens& in) { return in.nested(whole_query); }

}  // namespace graft::parser
