#pragma once

#include <string_view>
#include <vector>

#include "graft/algebra/data/type.h"
#include "graft/trees/node.h"

namespace graft {

struct ExprFacts;
GRAFT_TREE(Expr, ExprFacts);
using Exprs = std::vector<Expr>;

// What rules may ask of any expression. A kind's GRAFT_BEHAVIOUR starts from the defaults given
// here, and runs only once all of the node's children are resolved.
struct ExprFacts : Facts {
  ExprFacts(const Expr& expr, Behaviour<ExprFacts> behaviour);

  // The behaviour sets it if the children's types suit the node. A node without one is unresolved.
  DataType type;
  bool nullable = false;      // default: some child is
  bool deterministic = true;  // default: every child is
  bool can_fail = false;      // default: some child can
  bool foldable = true;  // needs no row. Default: every child is, and the node is deterministic
  bool strict = false;   // NULL if any child is NULL
  // The registered ScalarFunction that computes the node from its children, in both tiers. It is
  // all that a plugin's expression needs in order to run.
  std::string_view function;
};

inline DataType type_of(const Expr& expr) { return expr.facts().type; }
inline bool resolved(const Expr& expr) { return static_cast<bool>(expr.facts().type); }
inline bool nullable(const Expr& expr) { return expr.facts().nullable; }
inline bool deterministic(const Expr& expr) { return expr.facts().deterministic; }
inline bool can_fail(const Expr& expr) { return expr.facts().can_fail; }
inline bool foldable(const Expr& expr) { return expr.facts().foldable; }

}  // namespace graft
