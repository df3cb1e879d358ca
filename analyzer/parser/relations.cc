// The FROM clause.

#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

bool at_join_word(const Tokens& in) {
  return in.at_any({"JOIN", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "NATURAL",
                    "ON", "USING"});
}

void refuse_table_operators(const Tokens& in) {
  if (in.at("TABLESAMPLE") && in.at("(", 1)) in.unsupported("TABLESAMPLE");
  if (in.at("PIVOT") && in.at("(", 1)) in.unsupported("PIVOT");
  if (in.at("UNPIVOT") && in.at_any({"(", "INCLUDE", "EXCLUDE"}, 1)) in.unsupported("UNPIVOT");
  if (in.at("LATERAL") && in.at("VIEW", 1)) in.unsupported("LATERAL VIEW");
}

[[gnu::noinline]] Plan with_alias(Tokens& in, size_t start, Plan plan) {
  plan.adopt_origin(in.since(start));
  plan = with_relation_clauses(in, std::move(plan));
  refuse_table_operators(in);
  if (!in.accept("AS") && (!in.at_name() || at_clause(in) || at_join_word(in))) return plan;
  TableName name{in.name()};
  ColumnNames columns = in.at("(") && !at_query(in, 1) ? in.name_list() : ColumnNames();
  refuse_table_operators(in);
  return in.finish(start, SubqueryAlias(std::move(name), std::move(columns), std::move(plan)));
}

Expr inline_row(Tokens& in) {
  const size_t start = in.position();
  const Expr value = expression(in);
  const auto* row = value.as(UnresolvedFunction);
  return in.finish(start, Tuple(row && row->name == "struct" ? row->arguments : Exprs{value}));
}

[[gnu::noinline]] Plan named_relation(Tokens& in) {
  if (!in.at_name() || (at_clause(in) && (in.at_name(1) || in.at(TokenKind::number, 1)))) {
    in.fail("a table");
  }
  TableName name = in.dotted_name();
  if (name.size() > 1 || !in.accept("(")) return UnresolvedRelation(std::move(name));
  Exprs arguments = in.at(")") ? Exprs() : in.list(expression);
  in.expect(")");
  return UnresolvedTableFunction(absl::AsciiStrToLower(name[0]), std::move(arguments));
}

Plan joined_relation(Tokens& in);

Plan aliased_relation(Tokens& in) {
  const size_t start = in.position();
  if (in.at("VALUES") && at_query(in)) return inline_table(in);
  if (!in.at("(")) return with_alias(in, start, named_relation(in));
  const Tokens::Nested nested(in);
  if (!at_query(in, 1)) return with_alias(in, start, in.parenthesized(joined_relation));
  // Even without an alias, a subquery hides the names of its tables.
  Plan plan = with_alias(in, start, in.parenthesized(query));
  return plan.is(SubqueryAlias) ? plan : in.finish(start, SubqueryAlias({}, {}, std::move(plan)));
}

Plan relation(Tokens& in) { return with_relation_clauses(in, aliased_relation(in)); }

Plan right_side(Tokens& in) {
  const size_t start = in.position();
  return in.accept("LATERAL") ? in.finish(start, Lateral(relation(in))) : relation(in);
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
  const bool natural = in.accept("NATURAL");
  if (natural && in.at("CROSS")) in.fail("a join type that can be NATURAL");
  const JoinType type = join_type(in);
  in.expect("JOIN");
  Plan right = right_side(in);
  const Expr condition = !natural && in.accept("ON") ? expression(in) : Expr();
  ColumnNames keys = !natural && !condition && in.accept("USING") ? in.name_list() : ColumnNames();
  refuse_table_operators(in);
  return UnresolvedJoin(type, std::move(left), std::move(right), condition, std::move(keys),
                        natural);
}

Plan joins_after(Tokens& in, size_t start, Plan left) {
  while (at_join_word(in)) left = in.finish(start, join(in, std::move(left)));
  return left;
}

Plan joined_relation(Tokens& in) {
  const size_t start = in.position();
  in.accept("LATERAL");  // with nothing to its left, it changes nothing
  return joins_after(in, start, relation(in));
}

}  // namespace

Plan inline_table(Tokens& in) {
  const size_t start = in.position();
  in.expect("VALUES");
  return with_alias(in, start, UnresolvedValues(in.list(inline_row)));
}

// As in Spark, a comma binds as tightly as JOIN: in `a, b JOIN c ON ...`, the condition sees `a`.
Plan from_clause(Tokens& in) {
  const size_t start = in.position();
  Plan plan = joined_relation(in);
  while (in.accept(",")) {
    plan = in.finish(
        start, UnresolvedJoin(JoinType::inner, std::move(plan), right_side(in), Expr(), {}, false));
    plan = joins_after(in, start, std::move(plan));
  }
  return plan;
}

}  // namespace graft::parser
