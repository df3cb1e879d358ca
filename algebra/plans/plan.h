#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graft/algebra/expressions/attribute.h"
#include "graft/trees/node.h"

namespace graft {

class Dependencies;
struct PlanFacts;
GRAFT_TREE(Plan, PlanFacts);
using Plans = std::vector<Plan>;

// All that the built-in rules know of a logical node, so a plugin's node that fills this in is
// pruned and pushed through like any other. A kind's GRAFT_BEHAVIOUR starts from the defaults given
// here, and runs only once the node's children and expressions are resolved.
struct PlanFacts : Facts {
  PlanFacts(const Plan& plan, Behaviour<PlanFacts> behaviour);
  ~PlanFacts() override;

  // Default: the children and the expressions are. The parser's own nodes set it to false.
  bool resolved = true;
  // Default: the children's columns, one child after another.
  Attributes output;
  // The columns that the node itself reads. Any other that no ancestor reads may be pruned from a
  // child. Default: those in its expressions.
  ColumnSet needs;
  // For each child: a deterministic filter above this node that reads only these columns may move
  // onto that child. Default: nothing moves.
  std::vector<std::optional<ColumnSet>> passes;
  // A proven limit on the number of rows. Default: none.
  std::optional<uint64_t> max_rows;
  // A guess at the number of rows, from the children's. Default: their sum.
  std::function<double(std::span<const double> child_rows)> estimate_rows;
  // Default: the children and the expressions are.
  bool deterministic = true;
  // Works out the node's keys and which columns decide others, once a rule asks: see
  // dependencies.h. Default: nothing is known.
  Dependencies (*derive_dependencies)(const Plan& plan) = nullptr;

  // Derived after the behaviour: the ids of `output`, and the columns that are read here or below
  // but come from an enclosing query. A child may read the columns of the children before it.
  ColumnSet output_ids;
  ColumnSet outer;
  mutable std::atomic<const Dependencies*> known_dependencies = nullptr;
};

inline bool resolved(const Plan& plan) { return plan.facts().resolved; }
inline bool deterministic(const Plan& plan) { return plan.facts().deterministic; }
inline const Attributes& output_of(const Plan& plan) { return plan.facts().output; }
inline const ColumnSet& output_ids(const Plan& plan) { return plan.facts().output_ids; }
inline const ColumnSet& outer_references(const Plan& plan) { return plan.facts().outer; }

}  // namespace graft
