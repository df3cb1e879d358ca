// Syntax from other dialects, in terms of nodes that Graft has. logical_node/ adds a clause after
// a relation, and materialized_view/ a statement that does work of its own.

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/syntax.h"

using namespace graft;

namespace {

// PEEK table
Statement read_peek(SqlCursor& in) {
  return Query(UnresolvedLimit(Literal(3), Expr(), UnresolvedRelation(in.dotted_name())));
}

// CONVERT(type, value). With no parenthesis it declines, so a column may still be called `convert`.
Expr read_convert(SqlCursor& in) {
  if (!in.accept("(")) return {};
  const DataType type = in.type();
  in.expect(",");
  const Expr value = in.expression();
  in.expect(")");
  return Cast(value, type);
}

// query FETCH FIRST count ROWS ONLY
Plan read_fetch(SqlCursor& in, const Plan& query) {
  const Expr count = in.value_expression();
  if (!in.accept("ROW")) in.expect("ROWS");
  in.expect("ONLY");
  return UnresolvedLimit(count, Expr(), query);
}

}  // namespace

GRAFT_PLUGIN(module) {
  claim_keyword(module, "PEEK", {.statement = read_peek});
  claim_keyword(module, "CONVERT", {.expression = read_convert});
  claim_keyword(module, "FETCH FIRST", {.after_query = read_fetch});
}
