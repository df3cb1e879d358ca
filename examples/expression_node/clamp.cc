// A new expression: clamp(value, low, high). A function would be enough to compute it; a node can
// also have its own typing, and fields that patterns name.

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/kernel.h"

using namespace graft;

namespace bounds {

GRAFT_NODE(Clamp, Expr, (Expr, value), (Expr, low), (Expr, high));

// Until it sets a type, the node is unresolved. Its function computes it in both tiers.
GRAFT_BEHAVIOUR(Clamp) {
  const auto is_bigint = [](const Expr& operand) { return type_of(operand).is(TypeId::bigint); };
  if (std::ranges::all_of(node.children(), is_bigint)) facts.type = TypeId::bigint;
  facts.strict = true;
  facts.function = "clamp";
}

struct ClampKernel {
  Status operator()(int64_t& out, int64_t value, int64_t low, int64_t high) const {
    out = std::min(std::max(value, low), high);
    return Status::ok;
  }
};

GRAFT_RULE_TO(ResolveClamp, Expr, .mandatory = true) {
  GRAFT_CASE((value, low, high),
             UnresolvedFunction("clamp", list(value, low, high), false, Expr())) {
    return Clamp(value, low, high);
  };
  GRAFT_CASE((node), node = Clamp.where()) {
    const Expr widened = node.map_children([](const Expr& operand) {
      const bool fits = type_of(operand).is_integral() || type_of(operand).is(TypeId::null);
      return fits ? cast_to(operand, TypeId::bigint) : operand;
    });
    return resolved(widened) ? widened : Expr();
  };
}

// MergeClamps: clamp(clamp(x, 0, 9), 0, 9)   =>   clamp(x, 0, 9)
GRAFT_RULE(MergeClamps) {
  GRAFT_CASE((inner, low, high), Clamp(inner = Clamp(_, low, high), low, high),
             when(deterministic(low) && deterministic(high))) {
    return inner;
  };
}

}  // namespace bounds

GRAFT_PLUGIN(module) {
  define_function<bounds::ClampKernel>(
      module, {"clamp"}, {TypeId::bigint, TypeId::bigint, TypeId::bigint}, TypeId::bigint);
  module.rule(bounds::ResolveClamp(), before("ResolveFunctions"));
  module.rule(bounds::MergeClamps());
}
