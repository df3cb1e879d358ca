// Dynamic programming over the connected subgraphs of a join graph.

#include <absl/container/flat_hash_map.h>

#include "graft/planner/physical/join_search.h"

namespace graft::planner {
namespace {

// Some of the parts, one bit for each.
using Parts = uint32_t;
using Neighbours = std::vector<Parts>;

Parts only(size_t part) { return Parts{1} << part; }
Parts up_to(size_t part) { return only(part) | (only(part) - 1); }

// Two tiny parts that both restrict a huge one may be paired up first, and probed once.
void allow_tiny_products(std::span<const JoinTree* const> parts, Neighbours& neighbours) {
  constexpr double most_pairs = 16;
  constexpr double least_huge_rows = 10'000;
  Parts huge = 0;
  for (size_t i = 0; i < parts.size(); ++i) huge |= parts[i]->rows >= least_huge_rows ? only(i) : 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    for (size_t j = 0; j < parts.size(); ++j) {
      const bool tiny = i != j && parts[i]->rows * parts[j]->rows <= most_pairs;
      if (tiny && (neighbours[i] & neighbours[j] & huge) != 0) neighbours[i] |= only(j);
    }
  }
}

// Each pair of connected subgraphs that touch, after all the pairs that make up either of the two
// (Moerkotte and Neumann, 2006). It recurses no deeper than there are parts.
class ConnectedPairs {
 public:
  ConnectedPairs(const Neighbours& neighbours, size_t budget)
      : neighbours_(neighbours), budget_(budget) {}

  // None if they are over the budget.
  std::vector<std::pair<Parts, Parts>> list() && {
    for (size_t i = neighbours_.size(); i-- > 0 && !exhausted();) {
      const auto pair_up = [&](Parts left) { add_partners(left); };
      pair_up(only(i));
      grow(only(i), up_to(i), pair_up);
    }
    if (exhausted()) pairs_.clear();
    return std::move(pairs_);
  }

 private:
  bool exhausted() const { return pairs_.size() > budget_ || sets_ > 4 * budget_; }

  Parts next_to(Parts set, Parts barred) const {
    Parts next = 0;
    for (Parts rest = set; rest != 0; rest &= rest - 1) next |= neighbours_[std::countr_zero(rest)];
    return next & ~set & ~barred;
  }

  void add_partners(Parts left) {
    const Parts barred = left | up_to(std::countr_zero(left));
    const Parts next = next_to(left, barred);
    const auto add = [&](Parts right) { pairs_.emplace_back(left, right); };
    for (Parts rest = next; rest != 0; rest &= rest - 1) {
      const size_t start = std::countr_zero(rest);
      add(only(start));
      grow(only(start), barred | (next & up_to(start)), add);
    }
  }

  // Visits the connected supersets of `set` that add nothing barred.
  void grow(Parts set, Parts barred, const auto& visit) {
    const Parts next = next_to(set, barred);
    const auto for_each_subset = [&](auto&& use) {
      for (Parts more = -next & next; more != 0 && !exhausted(); more = (more - next) & next) {
        ++sets_;
        use(set | more);
      }
    };
    for_each_subset(visit);
    for_each_subset([&](Parts larger) { grow(larger, barred | next, visit); });
  }

  const Neighbours& neighbours_;
  size_t budget_;
  std::vector<std::pair<Parts, Parts>> pairs_;
  size_t sets_ = 0;
};

}  // namespace

const JoinTree* join_exactly(JoinGraph& graph, std::span<const JoinTree* const> parts,
                             size_t budget) {
  // A chain has the fewest pairs.
  const size_t count = parts.size();
  if (count > std::numeric_limits<Parts>::digits || (count * count - 1) * count / 6 > budget) {
    return nullptr;
  }
  Neighbours neighbours(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!graph.connected(parts[i], parts[j])) continue;
      neighbours[i] |= only(j);
      neighbours[j] |= only(i);
    }
  }
  allow_tiny_products(parts, neighbours);

  absl::flat_hash_map<Parts, const JoinTree*> best;
  const auto best_of = [&](Parts set) {
    if (std::has_single_bit(set)) return parts[std::countr_zero(set)];
    const auto found = best.find(set);
    return found == best.end() ? nullptr : found->second;
  };
  for (const auto& [a, b] : ConnectedPairs(neighbours, budget).list()) {
    const JoinTree* joined = graph.join(best_of(a), best_of(b));
    if (!joined) continue;
    const JoinTree*& known = best[a | b];
    if (!known || joined->cost < known->cost) known = joined;
  }
  return best_of(up_to(count - 1));
}

}  // namespace graft::planner
