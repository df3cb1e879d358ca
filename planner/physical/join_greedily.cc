// Greedy operator ordering (Fegaras, 1998), with ranks that are brought up to date only as needed.

#include <numeric>
#include <queue>
#include <set>

#include "graft/planner/physical/join_search.h"
#include "graft/trees/error.h"

namespace graft::planner {
namespace {

// Of an edge with more inputs, only the pairs with its smallest are tried.
constexpr size_t largest_clique = 8;
// Each join outdates the ranks around it. In a star that is all of them, so only so many of the
// best are worked out again before the next choice.
constexpr size_t most_updates = 12;

class GreedySearch {
 public:
  GreedySearch(JoinGraph& graph, double (*rank)(const JoinTree*))
      : graph_(graph),
        rank_(rank),
        trees_(graph.inputs().begin(), graph.inputs().end()),
        parents_(trees_.size()),
        refused_(trees_.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (size_t i = 0; i < trees_.size(); ++i) by_rows_.emplace(trees_[i]->rows, i);
    std::vector<Pair> pairs;
    for (const JoinEdge& edge : graph.edges()) {
      const std::vector<size_t> inputs = edge.inputs.members();
      for (size_t i = 0; i < (inputs.size() > largest_clique ? 1 : inputs.size()); ++i) {
        for (size_t j = i + 1; j < inputs.size(); ++j) pairs.emplace_back(inputs[i], inputs[j]);
      }
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    for (const Pair& pair : pairs) offer(pair);
  }

  const JoinTree* run() {
    while (by_rows_.size() > 1) {
      const std::optional<Offer> best = best_offer();
      take(best ? *best : smallest_product());
    }
    return trees_[root_of(0)];
  }

 private:
  using Pair = std::pair<size_t, size_t>;  // of inputs, which stand for the trees that have them

  struct Offer {
    double rank;
    Pair pair;
    const JoinTree* joined;

    bool operator<(const Offer& other) const {
      return std::tie(rank, pair) > std::tie(other.rank, other.pair);
    }
  };

  size_t root_of(size_t input) {
    while (parents_[input] != input) input = parents_[input] = parents_[parents_[input]];
    return input;
  }

  std::optional<Offer> weigh(Pair pair) {
    const size_t a = root_of(pair.first);
    const size_t b = root_of(pair.second);
    if (a == b) return std::nullopt;
    if (const JoinTree* joined = graph_.join(trees_[a], trees_[b])) {
      return Offer{rank_(joined), pair, joined};
    }
    refused_[a].push_back(pair);
    refused_[b].push_back(pair);
    return std::nullopt;
  }

  void offer(Pair pair) {
    if (const auto weighed = weigh(pair)) offers_.push(*weighed);
  }

  bool is_current(const Offer& offer) {
    const JoinTree* a = trees_[root_of(offer.pair.first)];
    const JoinTree* b = trees_[root_of(offer.pair.second)];
    return std::minmax(a, b) == std::minmax(offer.joined->left, offer.joined->right);
  }

  std::optional<Offer> best_offer() {
    std::vector<Offer> current;
    while (!offers_.empty() && current.size() < most_updates) {
      const Offer top = offers_.top();
      offers_.pop();
      const bool holds = is_current(top);
      if (const auto weighed = holds ? top : weigh(top.pair)) current.push_back(*weighed);
      if (holds && trees_.size() > most_updates * most_updates) break;
    }
    if (current.empty()) return std::nullopt;
    for (const Offer& offer : current) offers_.push(offer);
    return *std::max_element(current.begin(), current.end());
  }

  Offer smallest_product() {
    for (auto larger = by_rows_.begin(); larger != by_rows_.end(); ++larger) {
      for (auto smaller = by_rows_.begin(); smaller != larger; ++smaller) {
        const Pair pair{smaller->second, larger->second};
        if (const JoinTree* joined = graph_.join(trees_[pair.first], trees_[pair.second])) {
          return {0, pair, joined};
        }
      }
    }
    throw internal_error("The inputs of a join fit together in no order.");
  }

  void take(const Offer& chosen) {
    const size_t a = root_of(chosen.pair.first);
    const size_t b = root_of(chosen.pair.second);
    by_rows_.erase({trees_[a]->rows, a});
    by_rows_.erase({trees_[b]->rows, b});
    parents_[b] = a;
    trees_[a] = chosen.joined;
    by_rows_.emplace(chosen.joined->rows, a);

    std::vector<Pair> again = std::exchange(refused_[a], {});
    again.insert(again.end(), refused_[b].begin(), refused_[b].end());
    std::ranges::sort(again);
    again.erase(std::unique(again.begin(), again.end()), again.end());
    for (const Pair& pair : again) offer(pair);
  }

  JoinGraph& graph_;
  double (*rank_)(const JoinTree*);
  // A union-find over the inputs. At each root: its tree, and the pairs that it was refused in.
  std::vector<const JoinTree*> trees_;
  std::vector<size_t> parents_;
  std::vector<std::vector<Pair>> refused_;
  std::set<std::pair<double, size_t>> by_rows_;  // the roots
  std::priority_queue<Offer> offers_;
};

}  // namespace

const JoinTree* join_greedily(JoinGraph& graph, double (*rank)(const JoinTree*)) {
  return GreedySearch(graph, rank).run();
}

}  // namespace graft::planner
