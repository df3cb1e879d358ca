#pragma once

// Read-only traversals. Each visits a shared subtree once, parents first and left to right.

#include <absl/functional/function_ref.h>

#include <vector>

#include "graft/trees/kind.h"
#include "graft/trees/tree.h"

namespace graft {

enum class Next : uint8_t { descend, skip_children, stop };

// Visits the nodes that may have one of `kinds` at or below them. Returns false if it was stopped.
bool walk(const Tree& tree, absl::FunctionRef<Next(const Tree&)> visit,
          const KindSet& kinds = KindSet::all(), Scope scope = Scope::skip_nested);

// The nodes of one kind or family: `collect(plan, Join)`.
template <class Def>
std::vector<Ref<Def>> collect(const Tree& tree, Def def, Scope scope = Scope::skip_nested) {
  std::vector<Ref<Def>> found;
  const auto visit = [&](const Tree& node) {
    if (node.is(def)) found.emplace_back(node);
    return Next::descend;
  };
  walk(tree, visit, kind_of(def).bit, scope);
  return found;
}

template <class Def>
bool contains(const Tree& tree, Def def, Scope scope = Scope::skip_nested) {
  const auto visit = [&](const Tree& node) { return node.is(def) ? Next::stop : Next::descend; };
  return !walk(tree, visit, kind_of(def).bit, scope);
}

// Visits children of every tree type before their parents. A node for which `enter` is false is
// left out with all below it; that is also how a caller skips the nodes that it has seen.
void walk_up(const Tree& tree, absl::FunctionRef<bool(const Tree&)> enter,
             absl::FunctionRef<void(const Tree&)> visit);

}  // namespace graft
