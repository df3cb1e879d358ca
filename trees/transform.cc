#include "graft/trees/transform.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <span>

#include "graft/trees/children.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

std::string case_text(const Case& which) {
  return absl::StrCat("The case at ", which.source().file, ":", which.source().line);
}

// One pass of some cases over one tree. Nodes are named by their slots: the handles inside their
// parents, which stay put while the parents live.
class Pass {
 public:
  Pass(const Tree& root, const CaseList& cases, Context& context, const TransformOptions& options)
      : root_(root), cases_(cases), context_(context), options_(options) {
    for (const auto& one : cases) roots_ = roots_ | one->roots();
  }

  // Flattened, since asking about a node costs less than a call.
  [[gnu::flatten]] Tree run() {
    if (may_match_within(root_)) enter(root_, true);
    while (!frames_.empty()) {
      Frame& frame = frames_.back();
      if (const Tree* child = next_child(frame)) {
        enter(*child, frame.type == root_type_ || child->kind().tree_id == root_type_);
      } else {
        leave();
      }
    }
    if (changes_.empty()) return root_;
    return std::move(changes_[0].replacement);
  }

 private:
  // A node whose children are under way.
  struct Frame {
    const Tree* slot;
    Tree rewritten;       // what the node became on the way down, if anything
    size_t type;          // of the node as it is now
    size_t first_change;  // its children's, in changes_
    bool shared;
    bool may_settle;
    std::span<const FieldInfo> fields;  // still to come
    std::span<const Tree> children{};   // still to come, in the field before those
  };
  struct Change {
    const Tree* slot;
    Tree replacement;
  };
  struct Memo {
    Tree original;  // keeps the key from being reused
    Tree result;    // empty if there was no change
  };

  // A smaller tree that does not change costs less to go through again than to remember.
  static constexpr uint32_t worth_remembering = 16;
  static constexpr size_t usual_entries = 24;

  [[gnu::flatten]] bool may_match_within(const Tree& tree) const {
    if (!roots_.intersects(tree.kinds())) return false;
    // NOLINTNEXTLINE(readability-use-anyofallof): through it, the test is not inlined
    for (const auto& one : cases_) {
      if (one->may_match_within(tree)) return true;
    }
    return false;
  }

  const Tree* next_child(Frame& frame) const {
    const Tree& parent = frame.rewritten ? frame.rewritten : *frame.slot;
    while (true) {
      while (!frame.children.empty()) {
        const Tree& child = frame.children.front();
        frame.children = frame.children.subspan(1);
        if (child && may_match_within(child) &&
            detail::in_scope(options_.scope, root_type_, parent, child)) {
          return &child;
        }
      }
      if (frame.fields.empty()) return nullptr;
      frame.children = detail::children_in(parent, frame.fields.front());
      frame.fields = frame.fields.subspan(1);
    }
  }

  // `is_top` holds for a node of the root's type and for its children: a plan and its expressions.
  void enter(const Tree& original, bool is_top) {
    const bool is_root = &original == &root_;
    const bool may_settle =
        options_.settled && is_top &&
        (original.size() >= worth_remembering || original.kind().tree_id == root_type_);
    if (may_settle && options_.settled->contains(original.node())) return;
    const bool shared = !is_root && original.shared();
    if (shared && recall(original)) return;

    const bool is_first = options_.order != Order::bottom_up || original.size() == 1;
    Tree rewritten = is_first ? rewrite(original, is_root) : Tree();
    const Tree& node = rewritten ? rewritten : original;
    if (options_.order == Order::top_down ? node.size() == 1 : is_first) {
      return finish(original, std::move(rewritten), shared, may_settle);
    }
    const Kind& kind = node.kind();
    if (is_root) root_type_ = kind.tree_id;
    frames_.push_back({&original, std::move(rewritten), kind.tree_id, changes_.size(), shared,
                       may_settle, kind.tree_fields});
  }

  // True if the outcome of a shared node is known already.
  bool recall(const Tree& original) {
    if (memo_.empty()) return false;
    const auto known = memo_.find(original.node());
    if (known == memo_.end()) return false;
    if (known->second.result) changes_.push_back({&original, known->second.result});
    return true;
  }

  void leave() {
    Frame& frame = frames_.back();
    const Tree& original = *frame.slot;
    Tree result = std::move(frame.rewritten);
    if (changes_.size() > frame.first_change) {
      result = with_changed_children(result ? result : original, frame.first_change);
    }
    if (options_.order == Order::bottom_up) {
      Tree rewritten = rewrite(result ? result : original, frame.slot == &root_);
      if (rewritten) result = std::move(rewritten);
    }
    finish(original, std::move(result), frame.shared, frame.may_settle);
    frames_.pop_back();
  }

  // `result` is empty if nothing changed.
  void finish(const Tree& original, Tree result, bool shared, bool may_settle) {
    if (!result && may_settle) {
      settle(original);
    } else if (shared && (result || original.size() >= worth_remembering)) {
      remember(original, result);
    }
    if (result) changes_.push_back({&original, std::move(result)});
  }

  [[gnu::noinline]] void settle(const Tree& tree) const {
    if (options_.settled->empty()) options_.settled->reserve(usual_entries);
    options_.settled->try_emplace(tree.node(), tree);
  }

  [[gnu::noinline]] void remember(const Tree& original, const Tree& result) {
    if (memo_.size() == 1) memo_.reserve(usual_entries);
    memo_.try_emplace(original.node(), Memo{original, result});
  }

  [[gnu::noinline]] Tree with_changed_children(const Tree& parent, size_t first_change) {
    size_t next = first_change;
    Tree changed = parent.map_all_children([&](const Tree& child) -> Tree {
      if (next == changes_.size() || changes_[next].slot != &child) return child;
      return std::move(changes_[next++].replacement);
    });
    while (changes_.size() > first_change) changes_.pop_back();
    return changed;
  }

  // The result of the first case that changes the node, else an empty handle.
  [[gnu::flatten]] Tree rewrite(const Tree& node, bool is_root) {
    if (!roots_.intersects(node.kind().bits)) return {};
    for (const auto& one : cases_) {
      Tree result;
      if (!one->may_match_at(node) || !one->apply(node, context_, &result) || result == node)
        continue;
      if (!is_root) check_replacement(*one, node, result);
      result.adopt_origin(node.origin());
      if (options_.on_fire) options_.on_fire(*one, node, result);
      return result;
    }
    return {};
  }

  [[gnu::noinline]] void check_replacement(const Case& which, const Tree& node,
                                           const Tree& result) const {
    if (result.kind().tree_id != node.kind().tree_id) {
      throw internal_error(case_text(which) + " turned a child of type " +
                           std::string(node.kind().tree_name) + " into one of type " +
                           std::string(result.kind().tree_name) +
                           ". Only a root may change its type.");
    }
    // Where a recursive walk would overflow its stack, this one would use up the memory.
    constexpr size_t growth_allowance = size_t{1} << 20;
    if (options_.order == Order::top_down &&
        frames_.size() > 4 * size_t{root_.size()} + growth_allowance) {
      throw internal_error(case_text(which) +
                           " runs top-down and keeps matching inside its own result.");
    }
  }

  const Tree& root_;
  const CaseList& cases_;
  Context& context_;
  const TransformOptions& options_;
  KindSet roots_;
  size_t root_type_ = root_.kind().tree_id;
  detail::WorkStack<Frame> frames_;
  detail::WorkStack<Change> changes_;
  absl::flat_hash_map<const Node*, Memo> memo_;
};

}  // namespace

Tree transform(const Tree& tree, const CaseList& cases, Context& context,
               const TransformOptions& options) {
  return tree ? Pass(tree, cases, context, options).run() : tree;
}

Tree transform(const Tree& tree, const InlineCases& cases, Order order, Scope scope) {
  Cases<Tree, true> collected;
  cases(collected);
  Context empty;
  Context* current = CurrentContext::find();
  return transform(tree, collected.take(), current ? *current : empty,
                   {.order = order, .scope = scope});
}

}  // namespace graft
