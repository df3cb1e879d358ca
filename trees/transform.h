#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <functional>

#include "graft/trees/cases.h"
#include "graft/trees/context.h"
#include "graft/trees/tree.h"

namespace graft {

// Subtrees that some cases have been all through without a change, which later passes of the same
// cases skip. The values keep the keys alive.
using Settled = absl::flat_hash_map<const Node*, Tree>;

struct TransformOptions {
  Order order = Order::bottom_up;
  Scope scope = Scope::skip_nested;
  Settled* settled = nullptr;
  std::function<void(const Case&, const Tree& before, const Tree& after)> on_fire{};
};

// Replaces each node with the result of the first case that changes it. Subtrees that lack the
// kinds that the cases need are skipped, a shared subtree is rewritten once, and whatever is
// unchanged stays shared. New nodes, and errors thrown by a case, take the origin of the matched
// node.
Tree transform(const Tree& tree, const CaseList& cases, Context& context,
               const TransformOptions& options);

}  // namespace graft
