#include "graft/trees/tree.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "graft/trees/children.h"
#include "graft/trees/field.h"

namespace graft {

using detail::children_in;
using detail::WorkStack;

Tree Tree::seal(Node* node) {
  Tree tree;
  tree.node_ = node;
  const Kind& kind = *node->kind_;
  auto hash = reinterpret_cast<size_t>(&kind);
  uint64_t size = 1;
  KindSet kinds = kind.bits;
  for (const FieldInfo& field : kind.fields) {
    if (field.type->shape == FieldType::Shape::value) {
      hash = absl::HashOf(hash, field.type->hash(tree.field(field)));
      continue;
    }
    const auto children = children_in(tree, field);
    hash += children.size();
    for (const Tree& child : children) {
      hash = absl::HashOf(hash, child.hash());
      if (!child) continue;
      size += child.size();
      kinds = kinds | child.kinds();
    }
  }
  node->hash_ = hash;
  node->size_ =
      static_cast<uint32_t>(std::min<uint64_t>(size, std::numeric_limits<uint32_t>::max()));
  node->kinds_ = kinds;
  return tree;
}

// A node that dies while another is being destroyed waits its turn. The list runs through the dead
// nodes' hashes, so nothing is allocated, and it also catches the trees that facts and values hold.
void Tree::destroy(const Node* node) noexcept {
  struct Dead {
    const Node* first = nullptr;
    bool being_emptied = false;
  };
  static thread_local Dead dead_on_this_thread;
  Dead& dead = dead_on_this_thread;

  const_cast<Node*>(node)->hash_ = std::bit_cast<size_t>(dead.first);
  dead.first = node;
  if (std::exchange(dead.being_emptied, true)) return;
  while (const Node* next = dead.first) {
    dead.first = std::bit_cast<const Node*>(next->hash_);
    next->kind_->destroy(next);
  }
  dead.being_emptied = false;
}

bool Tree::equal(const Tree& a, const Tree& b) {
  // Comparing a smaller tree again is cheaper than remembering it.
  constexpr uint32_t worth_remembering = 16;
  absl::flat_hash_set<std::pair<const Node*, const Node*>> compared;
  WorkStack<std::pair<const Tree*, const Tree*>> pending{{&a, &b}};
  while (!pending.empty()) {
    const Tree& left = *pending.back().first;
    const Tree& right = *pending.back().second;
    pending.pop_back();
    if (left.node_ == right.node_) continue;
    if (!left || !right || left.hash() != right.hash() || &left.kind() != &right.kind())
      return false;
    if (left.size() >= worth_remembering && (left.shared() || right.shared()) &&
        !compared.emplace(left.node_, right.node_).second) {
      continue;
    }
    for (const FieldInfo& field : left.kind().fields) {
      if (field.type->shape == FieldType::Shape::value) {
        if (!field.type->equal(left.field(field), right.field(field))) return false;
        continue;
      }
      const auto lefts = children_in(left, field);
      const auto rights = children_in(right, field);
      if (lefts.size() != rights.size()) return false;
      for (size_t i = 0; i < lefts.size(); ++i) pending.emplace_back(&lefts[i], &rights[i]);
    }
  }
  return true;
}

void Tree::for_each_child(absl::FunctionRef<void(const Tree&)> visit) const {
  for (const FieldInfo& field : kind().tree_fields) {
    for (const Tree& child : children_in(*this, field)) {
      if (child) visit(child);
    }
  }
}

// `replace` gets references into this node, in field order.
Tree Tree::map_all_children(absl::FunctionRef<Tree(const Tree&)> replace) const {
  Tree copy;
  for (const FieldInfo& field : kind().tree_fields) {
    const auto children = children_in(*this, field);
    for (size_t i = 0; i < children.size(); ++i) {
      if (!children[i]) continue;
      Tree replacement = replace(children[i]);
      if (replacement.node_ == children[i].node_) continue;
      replacement.adopt_origin(children[i].origin());
      if (!copy) copy.node_ = kind().copy(*node_);
      const_cast<Tree&>(children_in(copy, field)[i]) = std::move(replacement);
    }
  }
  return copy ? seal(const_cast<Node*>(std::exchange(copy.node_, nullptr))) : *this;
}

Tree Tree::with_origin(Origin origin) const {
  if (!node_ || node_->origin_ == origin) return *this;
  Node* copy = kind().copy(*node_);
  copy->origin_ = origin;
  return seal(copy);
}

void Tree::adopt_origin(Origin origin) {
  const auto is_new = [](const Tree& tree) {
    return !tree.origin() && tree.node_->references_.load(std::memory_order_acquire) == 1;
  };
  if (!origin || !node_ || !is_new(*this)) return;
  if (size() == 1) {
    const_cast<Node*>(node_)->origin_ = origin;
    return;
  }
  WorkStack<const Tree*> pending{this};
  while (!pending.empty()) {
    const Tree& tree = *pending.back();
    pending.pop_back();
    const_cast<Node*>(tree.node_)->origin_ = origin;
    detail::for_each_child_reversed(tree, [&](const Tree& child) {
      if (is_new(child)) pending.push_back(&child);
    });
  }
}

// Children first, so that a behaviour that asks for their facts finds them cached. Threads may race
// to derive the same facts; the first to finish publishes its own.
const Facts& Tree::derive_facts() const {
  // A smaller tree gets its facts only if they are asked for, which recurses this deep at most.
  constexpr uint32_t least_derived_ahead = 8;
  const auto is_due = [](const Tree& tree) {
    return tree.size() >= least_derived_ahead &&
           tree.node_->facts_.load(std::memory_order_acquire) == nullptr;
  };
  const auto derive = [](const Tree& tree) {
    const Facts* facts = tree.kind().derive_facts(tree).release();
    const Facts* none = nullptr;
    if (!tree.node_->facts_.compare_exchange_strong(none, facts, std::memory_order_acq_rel)) {
      delete facts;
    }
  };
  WorkStack<const Tree*> pending{this};
  while (!pending.empty()) {
    const Tree& tree = *pending.back();
    const size_t waiting = pending.size();
    if (tree.node_->facts_.load(std::memory_order_acquire) == nullptr) {
      detail::for_each_child_reversed(tree, [&](const Tree& child) {
        if (is_due(child)) pending.push_back(&child);
      });
      if (pending.size() > waiting) continue;
      derive(tree);
    }
    pending.pop_back();
  }
  return *node_->facts_.load(std::memory_order_acquire);
}

}  // namespace graft
