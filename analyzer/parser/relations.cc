// The FROM clause.

#include "graft/algebra/interfaces/table_transform.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/analyzer/parser/table_operators.h"

namespace graft::parser {
namespace {

bool at_join_word(const Tokens& in) {
  return in.at_any({"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL",
                    "ON", "USING"});
}

bool accept_alias(Tokens& in) {
  return in.accept("AS") ||
         (in.at_name() && !at_clause(in) && !at_join_word(in) && !at_table_operator(in));
}

[[gnu::noinline]] Plan with_alias(Tokens& in, size_t start, Plan plan) {
  plan.adopt_origin(in.since(start));
  plan = with_relation_clauses(in, std::move(plan));
  plan = with_sample(in, std::move(plan));
  if (!accept_alias(in)) return plan;
  TableName name{in.name()};
  ColumnNames columns = in.at("(") && !at_query(in, 1) ? in.name_list() : ColumnNames();
  return in.finish(start, SubqueryAlias(std::move(name), std::move(columns), std::move(plan)));
}

Expr inline_row(Tokens& in) {
  const size_t start = in.position();
  const Expr value = expression(in);
  const auto* row = value.as(UnresolvedFunction);
  return in.finish(start, Tuple(row && row->name == "struct" ? row->arguments : Exprs{value}));
}

Expr table_function_argument(Tokens& in) {
  const size_t name = in.at("=>", 1) ? 2 : 0;
  if (in.at("TABLE", name) && (in.at("(", name + 1) || in.at_name(name + 1))) {
    if (name > 0) in.unsupported("a table as a named argument");
    const size_t start = in.position();
    in.take();
    const bool enclosed = in.accept("(");
    Plan table = enclosed && at_query(in) ? query(in) : UnresolvedRelation(in.dotted_name());
    if (enclosed) in.expect(")");
    if (!in.at(",") && !in.at(")")) in.unsupported("partitioning the table of a table function");
    return in.finish(start, TableArgument(std::move(table)));
  }
  return argument(in);
}

[[gnu::noinline]] Plan named_relation(Tokens& in) {
  if (!in.at_name() || (at_clause(in) && (in.at_name(1) || in.at(TokenKind::number, 1)))) {
    in.fail("a table");
  }
  TableName name = in.dotted_name();
  if (name.size() > 1 || !in.accept("(")) return UnresolvedRelation(std::move(name));
  Exprs arguments = in.at(")") ? Exprs() : in.list(table_function_argument);
  in.expect(")");
  return UnresolvedTableFunction(absl::AsciiStrToLower(name[0]), std::move(arguments));
}

Plan joined_relation(Tokens& in);

Plan aliased_relation(Tokens& in) {
  const size_t start = in.position();
  if (in.at("VALUES") && at_query(in)) return inline_table(in);
  if (!in.at("(")) return with_alias(in, start, named_relation(in));
  if (!at_query(in, 1)) {
    const auto joins = [](Tokens& in) { return in.nested(joined_relation); };
    return with_alias(in, start, in.parenthesized(joins));
  }
  // Even without an alias, a subquery hides the names of its tables.
  Plan plan = with_alias(in, start, in.parenthesized(query));
  return plan.is(SubqueryAlias) ? plan : in.finish(start, SubqueryAlias({}, {}, std::move(plan)));
}

Plan relation(Tokens& in) { return with_relation_clauses(in, aliased_relation(in)); }

Plan right_side(Tokens& in) {
  const size_t start = in.position();
  if (!in.accept("LATERAL")) return relation(in);
  const bool is_table = in.at_name() && !in.at("(", 1) && !at_query(in);
  Plan plan = in.finish(start, Lateral(relation(in)));
  if (!is_table) return plan;
  throw Error("INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC",
              "LATERAL takes a subquery or a table function.", in.since(start));
}

JoinType join_type(Tokens& in) {
  if (in.accept("SEMI") || in.accept("LEFT", "SEMI")) return JoinType::semi;
  if (in.accept("ANTI") || in.accept("LEFT", "ANTI")) return JoinType::anti;
  const JoinType type = in.accept("LEFT")    ? JoinType::left
                        : in.accept("RIGHT") ? JoinType::right
                        : in.accept("FULL")  ? JoinType::full
                                             : JoinType::inner;
  if (type == JoinType::inner) {
    in.accept_any({"INNER", "CROSS"});
  } else {
    in.accept("OUTER");
  }
  return type;
}

[[gnu::noinline]] Plan join(Tokens& in, Plan left) {
  const size_t start = in.position();
  const bool natural = in.accept("NATURAL");
  const bool cross = in.at("CROSS");
  const JoinType type = join_type(in);
  in.expect("JOIN");
  Plan right = right_side(in);
  if (natural && (cross || right.is(Lateral))) {
    throw Error("INCOMPATIBLE_JOIN_TYPES", "A CROSS or LATERAL join cannot be NATURAL.",
                in.since(start));
  }
  if (right.is(Lateral) && in.at("USING")) in.unsupported("USING in a LATERAL join");
  const Expr condition = !natural && in.accept("ON") ? expression(in) : Expr();
  ColumnNames keys = !natural && !condition && in.accept("USING") ? in.name_list() : ColumnNames();
  return UnresolvedJoin(type, std::move(left), std::move(right), condition, std::move(keys),
                        natural);
}

Plan joins_after(Tokens& in, size_t start, Plan left) {
  while (true) {
    if (at_join_word(in)) {
      left = in.finish(start, join(in, std::move(left)));
      continue;
    }
    const size_t before = in.position();
    left = pivoted(in, std::move(left));
    if (in.position() == before) return left;
  }
}

Plan joined_relation(Tokens& in) {
  const size_t start = in.position();
  in.accept("LATERAL");  // with nothing to its left, it changes nothing
  return joins_after(in, start, relation(in));
}

}  // namespace

Plan pivoted(Tokens& in, Plan input) {
  const size_t start = in.position();
  Plan plan = with_pivot(in, std::move(input));
  if (in.position() == start || !plan.is(Unpivot) || !accept_alias(in)) return plan;
  return in.finish(start, SubqueryAlias({in.name()}, {}, std::move(plan)));
}

Plan inline_table(Tokens& in) {
  const size_t start = in.position();
  in.expect("VALUES");
  return with_alias(in, start, UnresolvedValues(in.list(inline_row)));
}

Plan one_join(Tokens& in, const Plan& left) { return at_join_word(in) ? join(in, left) : Plan(); }

// As in Spark, a comma binds as tightly as JOIN: in `a, b JOIN c ON ...`, the condition sees `a`.
Plan from_clause(Tokens& in) {
  const size_t start = in.position();
  Plan plan = joined_relation(in);
  while (in.accept(",")) {
    plan = in.finish(
        start, UnresolvedJoin(JoinType::inner, std::move(plan), right_side(in), Expr(), {}, false));
    plan = joins_after(in, start, std::move(plan));
  }
  return with_lateral_views(in, std::move(plan));
}

}  // namespace graft::parser
