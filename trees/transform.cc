#include "graft/trees/transform.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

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

  Tree run() {
    if (may_match_within(root_)) tasks_.push_back({&root_});
    while (!tasks_.empty()) {
      if (tasks_.back().entered) {
        leave();
      } else {
        enter();
      }
    }
    if (changes_.empty()) return root_;
    return std::move(changes_[0].replacement);
  }

 private:
  struct Task {
    const Tree* slot;
    Tree rewritten{};         // what the node became on the way down, if anything
    size_t first_change = 0;  // its children's, in changes_
    bool entered = false;
    bool shared = false;
  };
  struct Change {
    const Tree* slot;
    Tree replacement;
  };
  struct Memo {
    Tree original;  // keeps the key from being reused
    Tree result;    // empty if there was no change
  };

  bool may_match_within(const Tree& tree) const {
    return roots_.intersects(tree.kinds()) && std::ranges::any_of(cases_, [&](const auto& one) {
             return one->may_match_within(tree);
           });
  }

  void enter() {
    Task& task = tasks_.back();
    const Tree& original = *task.slot;
    task.shared = task.slot != &root_ && original.shared();
    if (recall(task)) {
      tasks_.pop_back();
      return;
    }
    task.entered = true;
    task.first_change = changes_.size();
    if (options_.order != Order::bottom_up) task.rewritten = rewrite(original, task.slot == &root_);
    if (options_.order == Order::root_only) return;

    const Tree parent = task.rewritten;  // pushing moves the task
    const Tree& node = parent ? parent : original;
    if (task.slot == &root_) root_type_ = node.kind().tree_id;
    detail::for_each_child_reversed(node, [&](const Tree& child) {
      if (may_match_within(child) && detail::in_scope(options_.scope, root_type_, node, child)) {
        tasks_.push_back({&child});
      }
    });
  }

  // True if the node's outcome is known already.
  bool recall(const Task& task) {
    const Node* node = task.slot->node();
    if (options_.settled && options_.settled->contains(node)) return true;
    if (!task.shared) return false;
    const auto known = memo_.find(node);
    if (known == memo_.end()) return false;
    if (known->second.result) changes_.push_back({task.slot, known->second.result});
    return true;
  }

  void leave() {
    Task task = std::move(tasks_.back());
    tasks_.pop_back();
    const Tree& original = *task.slot;
    Tree result = std::move(task.rewritten);
    if (changes_.size() > task.first_change) {
      result = with_changed_children(result ? result : original, task.first_change);
    }
    if (options_.order == Order::bottom_up) {
      Tree rewritten = rewrite(result ? result : original, task.slot == &root_);
      if (rewritten) result = std::move(rewritten);
    }

    if (!result && options_.settled) {
      options_.settled->try_emplace(original.node(), original);
    } else if (task.shared) {
      memo_.try_emplace(original.node(), Memo{original, result});
    }
    if (result) changes_.push_back({task.slot, std::move(result)});
  }

  Tree with_changed_children(const Tree& parent, size_t first_change) {
    size_t next = first_change;
    Tree changed = parent.map_all_children([&](const Tree& child) -> Tree {
      if (next == changes_.size() || changes_[next].slot != &child) return child;
      return std::move(changes_[next++].replacement);
    });
    while (changes_.size() > first_change) changes_.pop_back();
    return changed;
  }

  // The result of the first case that changes the node, else an empty handle.
  Tree rewrite(const Tree& node, bool is_root) {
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

  void check_replacement(const Case& which, const Tree& node, const Tree& result) const {
    if (result.kind().tree_id != node.kind().tree_id) {
      throw internal_error(case_text(which) + " turned a child of type " +
                           std::string(node.kind().tree_name) + " into one of type " +
                           std::string(result.kind().tree_name) +
                           ". Only a root may change its type.");
    }
    // Where a recursive walk would overflow its stack, this one would use up the memory.
    constexpr size_t growth_allowance = size_t{1} << 20;
    if (options_.order == Order::top_down &&
        tasks_.size() > 4 * size_t{root_.size()} + growth_allowance) {
      throw internal_error(case_text(which) +
                           " runs top-down and keeps matching inside its own result.");
    }
  }

  const Tree& root_;
  const CaseList& cases_;
  Context& context_;
  const TransformOptions& options_;
  KindSet roots_;
  size_t root_type_ = 0;
  detail::WorkStack<Task> tasks_;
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
