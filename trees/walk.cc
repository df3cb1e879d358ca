#include "graft/trees/walk.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

#include "graft/trees/children.h"

namespace graft {
namespace {

// Only a node with several handles can be reached twice, so only those are remembered.
class Visited {
 public:
  explicit Visited(const Tree& root) : root_(&root) {}
  bool first_time(const Tree& tree) {
    if (&tree == root_ || !tree.shared()) return true;
    if (std::find(first_.data(), first_.data() + count_, tree.node()) != first_.data() + count_) {
      return false;
    }
    if (count_ < first_.size()) {
      first_[count_++] = tree.node();
      return true;
    }
    return add_other(tree.node());
  }

 private:
  [[gnu::noinline]] bool add_other(const Node* node) {
    if (others_.empty()) others_.reserve(4 * first_.size());
    return others_.insert(node).second;
  }

  const Tree* root_;
  std::array<const Node*, 12> first_;  // so that a small walk allocates nothing
  size_t count_ = 0;
  absl::flat_hash_set<const Node*> others_;
};

}  // namespace

[[gnu::flatten]] bool walk(const Tree& tree, absl::FunctionRef<Next(const Tree&)> visit,
                           const KindSet& kinds, Scope scope) {
  if (!tree || !tree.kinds().intersects(kinds)) return true;
  const size_t root_type = tree.kind().tree_id;
  Visited visited(tree);
  detail::WorkStack<const Tree*> pending{&tree};
  while (!pending.empty()) {
    const Tree& node = *pending.back();
    pending.pop_back();
    if (!visited.first_time(node)) continue;
    const Next next = visit(node);
    if (next == Next::stop) return false;
    if (next == Next::skip_children) continue;
    detail::for_each_child_reversed(node, [&](const Tree& child) {
      if (child.kinds().intersects(kinds) && detail::in_scope(scope, root_type, node, child)) {
        pending.push_back(&child);
      }
    });
  }
  return true;
}

[[gnu::flatten]] void walk_up(const Tree& tree, absl::FunctionRef<bool(const Tree&)> enter,
                              absl::FunctionRef<void(const Tree&)> visit) {
  if (!tree) return;
  struct Task {
    const Tree* node;
    bool entered;
  };
  Visited visited(tree);
  detail::WorkStack<Task> pending{{&tree, false}};
  while (!pending.empty()) {
    const Tree& node = *pending.back().node;
    if (std::exchange(pending.back().entered, true)) {
      pending.pop_back();
      visit(node);
    } else if (enter(node) && visited.first_time(node)) {
      detail::for_each_child_reversed(
          node, [&](const Tree& child) { pending.push_back({&child, false}); });
    } else {
      pending.pop_back();
    }
  }
}

}  // namespace graft
