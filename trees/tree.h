#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "graft/trees/kind.h"
#include "graft/trees/origin.h"

namespace graft {

template <class Result, bool MayCapture>
class Cases;
template <class Def>
class Ref;

// The header of every node. The fields follow it, in a NodeWith.
class Node {
 public:
  Node& operator=(const Node&) = delete;

 protected:
  explicit Node(const Kind& kind) : kind_(&kind) {}
  Node(const Node& other) : kind_(other.kind_), origin_(other.origin_) {}
  ~Node() { delete facts_.load(std::memory_order_relaxed); }

 private:
  friend class Tree;

  const Kind* kind_;
  mutable std::atomic<uint32_t> references_{1};
  uint32_t size_ = 1;
  size_t hash_ = 0;
  KindSet kinds_;
  mutable std::atomic<const Facts*> facts_{nullptr};
  Origin origin_;
};

template <class Fields>
struct NodeWith final : Node {
  NodeWith(const Kind& kind, Fields&& values) : Node(kind), fields(std::move(values)) {}
  Fields fields;
};

// The run-time Kind behind a kind object: kind_of(Add).
template <class Def>
const Kind& kind_of(Def = {});

// A shared handle to an immutable node of any tree type. An empty handle stands for an absent
// child, and for a case that declines. Nothing here recurses, so depth is no concern.
class Tree {
 public:
  Tree() = default;
  Tree(const Tree& other) noexcept : node_(other.node_) {
    if (node_) node_->references_.fetch_add(1, std::memory_order_relaxed);
  }
  Tree(Tree&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Tree& operator=(Tree other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Tree() {
    if (node_ && node_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy(node_);
  }

  // Takes ownership of a new node whose fields are final.
  static Tree seal(Node* node);

  explicit operator bool() const { return node_ != nullptr; }
  const Node* node() const { return node_; }
  const Kind& kind() const { return *node_->kind_; }
  Origin origin() const { return node_->origin_; }
  size_t hash() const { return node_ ? node_->hash_ : 0; }
  // The kinds of this node and of all below it.
  const KindSet& kinds() const { return node_->kinds_; }
  // The number of nodes, a shared one counted at each use. Stops at UINT32_MAX.
  uint32_t size() const { return node_->size_; }
  bool shared() const { return node_->references_.load(std::memory_order_relaxed) > 1; }

  // `tree.is(Add)`, `tree.is(Comparison)`. False for an empty handle.
  template <class Def>
  bool is(Def) const {
    return node_ && kind().is(kind_of<Def>());
  }
  // `if (const auto* add = tree.as(Add)) use(add->left);`
  template <class Def>
  const typename Def::Fields* as(Def def) const {
    return is(def) ? &static_cast<const NodeWith<typename Def::Fields>*>(node_)->fields : nullptr;
  }
  // False only if no node of that kind is in the tree. Takes constant time.
  template <class Def>
  bool may_contain(Def) const {
    return node_ && kinds().intersects(kind_of<Def>().bit);
  }

  // Visits the children of every tree type in field order, absent ones left out.
  void for_each_child(absl::FunctionRef<void(const Tree&)> visit) const;
  // The address of a field's value.
  const void* field(const FieldInfo& info) const {
    return reinterpret_cast<const std::byte*>(node_) + info.offset;
  }

  // Structural equality. Origins do not count.
  friend bool operator==(const Tree& a, const Tree& b) {
    return a.node_ == b.node_ || (a.node_ && b.node_ && a.hash() == b.hash() && equal(a, b));
  }
  template <class State>
  friend State AbslHashValue(State state, const Tree& tree) {
    return State::combine(std::move(state), tree.hash());
  }

  // Untyped forms of what TreeOf offers.
  Tree map_all_children(absl::FunctionRef<Tree(const Tree&)> replace) const;
  Tree with_origin(Origin origin) const;
  const Facts& untyped_facts() const {
    const Facts* facts = node_->facts_.load(std::memory_order_acquire);
    return facts ? *facts : derive_facts();
  }

  // Gives an origin to the nodes that have none and that only this handle can reach: those that a
  // case has just built.
  void adopt_origin(Origin origin);

 private:
  static void destroy(const Node* node) noexcept;
  static bool equal(const Tree& a, const Tree& b);
  const Facts& derive_facts() const;

  const Node* node_ = nullptr;
};

// Cases written in place, with GRAFT_CASES.
using InlineCases = absl::FunctionRef<void(Cases<Tree, true>&)>;

enum class Order : uint8_t {
  bottom_up,
  top_down,  // a node is rewritten first, then the children of what it became
  root_only,
};

// How far a walk goes. A tree is nested when it has the root's type but hangs from a node of
// another type, as a subquery's plan hangs from an expression.
enum class Scope : uint8_t { skip_nested, enter_nested };

Tree transform(const Tree& tree, const InlineCases& cases, Order order, Scope scope);

// A handle to a node of one tree type, as declared by GRAFT_TREE.
template <class Tag>
class TreeOf : public Tree {
 public:
  using TreeTag = Tag;

  TreeOf() = default;
  // The caller vouches for the type.
  explicit TreeOf(Tree tree) : Tree(std::move(tree)) {}
  // Without it, GCC 12 finds `Expr(ref)` ambiguous.
  template <class Def>
  explicit TreeOf(Ref<Def> ref) : Tree(std::move(ref)) {}

  static bool holds(const Tree& tree) { return tree && tree.kind().tree_id == tree_id(); }

  // What the kind's GRAFT_BEHAVIOUR says of this node. Derived on first use, then cached.
  const typename Tag::FactsType& facts() const {
    return static_cast<const typename Tag::FactsType&>(untyped_facts());
  }

  // This node with a source position.
  TreeOf at(Origin origin) const { return TreeOf(with_origin(origin)); }

  // The children of one tree type: `plan.children()`, `plan.children<Expr>()`.
  template <class Child = TreeOf>
  std::vector<Child> children() const {
    std::vector<Child> found;
    for_each_child([&](const Tree& child) {
      if (Child::holds(child)) found.emplace_back(child);
    });
    return found;
  }

  // This node with `replace(child)` for each child of one tree type; the same node if none changes.
  template <class Child = TreeOf, class Replace>
  TreeOf map_children(Replace&& replace) const {
    return TreeOf(map_all_children([&](const Tree& child) -> Tree {
      return Child::holds(child) ? Tree(replace(Child(child))) : child;
    }));
  }

  // Rewrites with cases that may capture locals. The cases may be for any tree type below this
  // one, so expression cases rewrite all the expressions in a plan:
  //   plan.transform(GRAFT_CASES { GRAFT_CASE((x), Not(Not(x))) { return x; }; })
  TreeOf transform(const InlineCases& cases, Scope scope = Scope::skip_nested) const {
    return TreeOf(graft::transform(*this, cases, Order::bottom_up, scope));
  }
  TreeOf transform_down(const InlineCases& cases, Scope scope = Scope::skip_nested) const {
    return TreeOf(graft::transform(*this, cases, Order::top_down, scope));
  }

 private:
  static size_t tree_id();
};

size_t intern_tree_type(const char* type_name);

template <class Tag>
size_t TreeOf<Tag>::tree_id() {
  static const size_t id = intern_tree_type(typeid(Tag).name());
  return id;
}

template <class T>
concept AnyTree = std::derived_from<T, Tree>;

// A handle that is known to hold one kind or family: `join->condition`.
template <class Def>
class Ref : public Def::Root {
 public:
  using Root = typename Def::Root;
  using Fields = typename Def::Fields;

  // The caller vouches for the kind.
  explicit Ref(Tree tree) : Root(std::move(tree)) {}

  static bool holds(const Tree& tree) { return tree.is(Def{}); }

  const Fields& operator*() const {
    return static_cast<const NodeWith<Fields>*>(this->node())->fields;
  }
  const Fields* operator->() const { return &**this; }

  // A node of the same kind and origin with some fields changed: `join.with(Join.left = plan)`.
  template <class... Changes>
  Root with(Changes... changes) const {
    Fields fields = **this;
    ((fields.*Changes::member = std::move(changes.value)), ...);
    Tree changed = Tree::seal(new NodeWith<Fields>(this->kind(), std::move(fields)));
    changed.adopt_origin(this->origin());
    return Root(std::move(changed));
  }
};

// Handed to the constructor of a tree type's facts, which sets the defaults and then calls it.
template <class FactsType>
using Behaviour = absl::FunctionRef<void(FactsType&)>;

}  // namespace graft

// Declares a tree type, and optionally the facts that its nodes cache:
//   GRAFT_TREE(Expr);    GRAFT_TREE(Expr, ExprFacts);
// Facts derive from graft::Facts and are built from (const Expr&, Behaviour<ExprFacts>). They must
// not hold a handle to their own node, which would then never be freed.
#define GRAFT_TREE(Name, ...)                                                       \
  struct Name##Tree {                                                               \
    static constexpr const char* name = #Name;                                      \
    using FactsType = GRAFT_TREE_FACTS(__VA_ARGS__ __VA_OPT__(, )::graft::Facts, ); \
  };                                                                                \
  using Name = ::graft::TreeOf<Name##Tree>
#define GRAFT_TREE_FACTS(first, ...) first
