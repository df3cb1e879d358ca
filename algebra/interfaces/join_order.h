#pragma once

// The search for a join order, as a plugin can replace it (docs/joins.md):
//
//   module.provide("mine", std::make_shared<MyEnumerator>());
//   SET graft.planner.joinEnumerator = mine;
//
// An enumerator chooses only which trees to join. The graph refuses the joins that would change the
// answer, and places the conditions itself.

#include <span>

#include "graft/algebra/interfaces/input_set.h"
#include "graft/algebra/plans/logical.h"
#include "graft/rules/module.h"

namespace graft {

// One input of a JoinGraph, or one way to join several. The graph makes and owns them all.
struct JoinTree {
  InputSet inputs;
  const JoinTree* left = nullptr;  // both null for an input
  const JoinTree* right = nullptr;
  double rows = 0;
  double cost = 0;  // of all its joins, by the cost model in use

  JoinTree(const JoinTree&) = delete;
  JoinTree& operator=(const JoinTree&) = delete;

 protected:
  JoinTree() = default;
  ~JoinTree() = default;
};

// What ties two or more inputs together: a condition, or a chain of equalities, by which any two of
// its inputs can be joined. A mark join, as for EXISTS in a SELECT list, counts as `single`.
struct JoinEdge {
  JoinType type = JoinType::inner;
  InputSet inputs;
  Expr condition;
};

// Joins that stand next to each other in a plan. The inputs are numbered from the smallest up, in a
// way that does not depend on how the query lists them.
class JoinGraph {
 public:
  virtual std::span<const JoinTree* const> inputs() const = 0;
  virtual std::span<const JoinEdge> edges() const = 0;

  // Whether an edge has inputs in both. Otherwise their join is a cross product.
  virtual bool connected(const JoinTree* a, const JoinTree* b) const = 0;
  // The two joined, whichever comes first. Null if they overlap, if that would change the answer,
  // or if a LEADING hint forbids it. Among trees that have each input once, some two always join.
  virtual const JoinTree* join(const JoinTree* a, const JoinTree* b) = 0;

  virtual Plan plan_of(const JoinTree* tree) = 0;
  // What Graft's own search finds, for the graphs that an enumerator would rather leave alone.
  virtual const JoinTree* built_in_order() = 0;

 protected:
  ~JoinGraph() = default;
};

class JoinEnumerator : public Extension {
 public:
  static constexpr auto category = "join_enumerator";

  // A tree of all the graph's inputs. Anything less fails the query with INVALID_JOIN_ORDER.
  virtual const JoinTree* order(JoinGraph& graph, Context& context) const = 0;
};

}  // namespace graft
