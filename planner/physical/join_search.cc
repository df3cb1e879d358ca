#include "graft/planner/physical/join_search.h"

#include "graft/planner/cost/descend.h"

namespace graft::planner {
namespace {

// Pairs of trees to try for one graph: under a millisecond's worth. A star of ten fits.
constexpr size_t pair_budget = 2'400;
// In a graph of any size, each join may still be rearranged with those right below it.
constexpr size_t least_pairs_a_join = 12;
constexpr size_t most_parts = 9;
// A larger graph gets one greedy tree, and not two.
constexpr size_t most_inputs_for_two_tries = 40;

double rows_of(const JoinTree* joined) { return joined->rows; }
double growth_of(const JoinTree* joined) {
  return joined->rows / std::max(joined->left->rows, joined->right->rows);
}

const JoinTree* cheaper(const JoinTree* tree, const JoinTree* rival) {
  return rival && rival->cost < tree->cost ? rival : tree;
}

// Up to `count` subtrees that make up `tree`. The costliest are the first to be taken apart.
std::vector<const JoinTree*> parts_of(const JoinTree* tree, size_t count) {
  std::vector<const JoinTree*> parts{tree};
  while (parts.size() < count) {
    const auto costliest = std::ranges::max_element(parts, {}, [](const JoinTree* part) {
      return std::pair(part->left != nullptr, part->cost);
    });
    const JoinTree* opened = *costliest;
    if (!opened->left) break;
    *costliest = opened->left;
    parts.push_back(opened->right);
  }
  return parts;
}

// From the bottom up, finds the best order for the top few joins of each subtree: iterative dynamic
// programming (Kossmann and Stocker, 2000), with parts that overlap.
const JoinTree* improved(JoinGraph& graph, const JoinTree* root) {
  const size_t budget = std::max(least_pairs_a_join, pair_budget / graph.inputs().size());
  const auto sides = [](const JoinTree* tree) {
    return tree->left ? std::vector{tree->left, tree->right} : std::vector<const JoinTree*>();
  };
  size_t count = most_parts;  // that fitted the budget last time
  const auto improve = [&](const JoinTree* tree, std::span<const JoinTree*> better) {
    if (better.empty()) return tree;
    if (better[0] != tree->left || better[1] != tree->right)
      tree = graph.join(better[0], better[1]);
    for (count = std::min(count + 1, most_parts); count > 2; --count) {
      const auto parts = parts_of(tree, count);
      if (parts.size() < 3) break;
      if (const JoinTree* best = join_exactly(graph, parts, budget)) return cheaper(tree, best);
    }
    return tree;
  };
  return cheaper(root, descend<const JoinTree*>(root, sides, improve));
}

}  // namespace

const JoinTree* search_join_order(JoinGraph& graph) {
  if (const JoinTree* best = join_exactly(graph, graph.inputs(), pair_budget)) return best;
  const JoinTree* tree = join_greedily(graph, rows_of);
  if (graph.inputs().size() <= most_inputs_for_two_tries) {
    tree = cheaper(tree, join_greedily(graph, growth_of));
  }
  return improved(graph, tree);
}

}  // namespace graft::planner
