// Rules in three phases, each placed by the name of a built-in rule or batch. To see where they
// land: graft rules --plugin build/lib/examples/libplacement.so

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/unresolved.h"

using namespace graft;

// ResolveDual: FROM dual   =>   FROM VALUES ('X') AS dual(dummy)
GRAFT_RULE(ResolveDual, .scope = Scope::enter_nested) {
  GRAFT_CASE((name), UnresolvedRelation(name), when(name == TableName{"dual"})) {
    return SubqueryAlias(name, {"dummy"}, UnresolvedValues(Exprs{Tuple(Exprs{Literal("X")})}));
  };
}

// MergeAbs: abs(abs(x))   =>   abs(x)
GRAFT_RULE(MergeAbs) {
  GRAFT_CASE((inner), Call("abs", list(inner = Call("abs", _)))) { return inner; };
}

// EliminateSignInAbs: abs(-x)   =>   abs(x)
GRAFT_RULE(EliminateSignInAbs) {
  GRAFT_CASE((x), Call("abs", list(Negate(x)))) { return call("abs", {x}, context); };
}

// MergeTrims: trim(trim(s))   =>   trim(s)
GRAFT_RULE(MergeTrims) {
  GRAFT_CASE((inner), Call("trim", list(inner = Call("trim", list(_))))) { return inner; };
}

// EliminateFinalSort: for a client that sorts the rows itself. Under a LIMIT, the order matters.
GRAFT_RULE(EliminateFinalSort, .order = Order::root_only) {
  GRAFT_CASE((sort), sort = SortExec.where(),
             when(!sort->limit && context.get<const Settings>().get("client.sorts") == "true")) {
    return sort->child;
  };
}

GRAFT_PLUGIN(module) {
  // Analysis. Next to a batch, a rule runs once: here, on the plan as it was parsed.
  module.rule(ResolveDual(), before("Resolution"));
  // Optimization. Next to a rule, it joins each batch that holds that rule.
  module.rule(MergeTrims(), after("FoldConstants"));
  module.batch({"Magnitudes", Strategy::fixed_point, {EliminateSignInAbs(), MergeAbs()}},
               {.after = "Rewrites", .before = "Columns"});
  // Planning. After "Choice", the plan is a physical one.
  module.batch({"Client", Strategy::once, {EliminateFinalSort()}}, after("Choice"));
}
