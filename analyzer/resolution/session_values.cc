#include "graft/algebra/interfaces/session_values.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/unresolved.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

auto constant(const char* name) { return UnresolvedFunction(name, Exprs(), false, Expr()); }

}  // namespace

// ResolveSessionFunctions: these are the same for all of a statement.
GRAFT_RULE_TO(ResolveSessionFunctions, Expr, .mandatory = true) {
  GRAFT_CASE((), constant("current_catalog")) { return Literal("spark_catalog"); };
  GRAFT_CASE((), constant("current_database") | constant("current_schema")) {
    const auto* session = context.find<const SessionValues>();
    return Literal(session ? session->current_database() : "default");
  };
  GRAFT_CASE((), constant("current_user") | constant("session_user") | constant("user")) {
    return Literal(current_user());
  };
}

}  // namespace graft::analyzer
