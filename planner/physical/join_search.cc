#include "graft/planner/physical/join_search.h"

#include <absl/container/node_hash_map.h>

#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/join_model.h"

namespace graft::planner {
namespace {

// Pairs of subgraphs that are tried before the search turns greedy: a few milliseconds' worth.
constexpr size_t pair_budget = 8'000;

using SetPair = std::pair<InputSet, InputSet>;

InputSet neighbours_of(const JoinGraph& graph, InputSet set) {
  InputSet neighbours = 0;
  for (InputSet rest = set; rest != 0; rest &= rest - 1) {
    neighbours |= graph.inputs[first_of(rest)].neighbours;
  }
  return neighbours & ~set;
}

// Each pair of connected subgraphs that touch, after all the pairs that make up either of the two
// (Moerkotte and Neumann, 2006). It recurses no deeper than the graph has inputs.
class ConnectedPairs {
 public:
  explicit ConnectedPairs(const JoinGraph& graph) : graph_(graph) {}

  // None if they are over the budget.
  std::vector<SetPair> list() && {
    for (size_t i = graph_.inputs.size(); i-- > 0;) {
      const auto pair_up = [&](InputSet left) { add_partners(left); };
      pair_up(only(i));
      grow(only(i), up_to(i), pair_up);
    }
    if (exhausted()) pairs_.clear();
    return std::move(pairs_);
  }

 private:
  static InputSet up_to(size_t input) { return only(input) | (only(input) - 1); }
  bool exhausted() const { return pairs_.size() > pair_budget || sets_ > 4 * pair_budget; }

  void add_partners(InputSet left) {
    const InputSet barred = left | up_to(first_of(left));
    const InputSet next = neighbours_of(graph_, left) & ~barred;
    const auto add = [&](InputSet right) { pairs_.emplace_back(left, right); };
    for (InputSet rest = next; rest != 0; rest &= rest - 1) {
      const size_t start = first_of(rest);
      add(only(start));
      grow(only(start), barred | (next & up_to(start)), add);
    }
  }

  // Visits the connected supersets of `set` that add nothing barred.
  void grow(InputSet set, InputSet barred, absl::FunctionRef<void(InputSet)> visit) {
    const InputSet next = neighbours_of(graph_, set) & ~barred;
    const auto for_each_part = [&](auto&& use) {
      for (InputSet part = -next & next; part != 0 && !exhausted(); part = (part - next) & next) {
        ++sets_;
        use(set | part);
      }
    };
    for_each_part(visit);
    for_each_part([&](InputSet larger) { grow(larger, barred | next, visit); });
  }

  const JoinGraph& graph_;
  std::vector<SetPair> pairs_;
  size_t sets_ = 0;
};

// The best way found so far to join some inputs.
struct Subplan {
  InputSet inputs = 0;
  JoinType type = JoinType::inner;  // of the join that takes it as its right side
  double rows = 0;
  double width = 0;
  double cost = 0;
  Subplan* left = nullptr;
  Subplan* right = nullptr;
  // By class, for those that it has and that are still to be joined. Filled in on first use.
  std::vector<ColumnEstimate> keys{};
};

class JoinSearch {
 public:
  JoinSearch(const JoinGraph& graph, Estimator& estimator) : graph_(graph) {
    for (size_t i = 0; i < graph.inputs.size(); ++i) {
      const JoinGraph::Input& input = graph.inputs[i];
      Subplan& leaf = best_[only(i)];
      leaf = {only(i), input.type, estimator.of(input.plan).rows, width_of(output_of(input.plan))};
      leaf.keys.resize(graph.classes.size());
    }
    for (size_t k = 0; k < graph.classes.size(); ++k) {
      for (const auto& [value, input] : graph.classes[k].members) {
        best_[only(input)].keys[k] = estimate_values(value, estimator.of(graph.inputs[input].plan));
      }
    }
  }

  Plan run() {
    for (const auto& [a, b] : ConnectedPairs(graph_).list()) {
      const auto left = best_.find(a);
      const auto right = best_.find(b);
      if (left == best_.end() || right == best_.end()) continue;
      if (auto joined = join(&left->second, &right->second)) {
        const auto [entry, added] = best_.try_emplace(joined->inputs, *joined);
        if (!added && joined->cost < entry->second.cost) entry->second = *std::move(joined);
      }
    }
    return to_plan(*join_greedily(solved_parts()));
  }

 private:
  // Whether a condition on these inputs is due where the two meet.
  static bool is_due(InputSet needs, const Subplan& left, const Subplan& right) {
    return includes(left.inputs | right.inputs, needs) && !includes(left.inputs, needs) &&
           !includes(right.inputs, needs);
  }

  static bool has(const Subplan& plan, const JoinGraph::Class& equal) {
    return (plan.inputs & equal.inputs) != 0;
  }

  // Calls visit(class on the left, class on the right, null_safe) for each key between the two.
  void for_each_key(const Subplan& left, const Subplan& right, auto&& visit) const {
    for (size_t k = 0; k < graph_.classes.size(); ++k) {
      if (has(left, graph_.classes[k]) && has(right, graph_.classes[k])) visit(k, k, false);
    }
    for (const auto& [classes, needs, null_safe] : graph_.links) {
      if (!is_due(needs, left, right)) continue;
      const bool forward =
          has(left, graph_.classes[classes[0]]) && has(right, graph_.classes[classes[1]]);
      visit(classes[forward ? 0 : 1], classes[forward ? 1 : 0], null_safe);
    }
  }

  JoinInputs inputs_of(const Subplan& left, const Subplan& right) const {
    JoinInputs inputs{right.type, {left.rows, right.rows}, {left.width, right.width}};
    for_each_key(left, right, [&](size_t a, size_t b, bool null_safe) {
      inputs.keys.emplace_back(left.keys[a], right.keys[b], null_safe);
    });
    for (const JoinGraph::Predicate& predicate : graph_.predicates) {
      if (is_due(predicate.needs, left, right)) inputs.residual_share *= predicate.share;
    }
    return inputs;
  }

  std::optional<Subplan> join(Subplan* left, Subplan* right) {
    if (left->type != JoinType::inner) std::swap(left, right);
    if (left->type != JoinType::inner) return std::nullopt;
    const bool inner = right->type == JoinType::inner;
    if (!inner && !includes(left->inputs, graph_.inputs[first_of(right->inputs)].needs)) {
      return std::nullopt;
    }
    fill_in_keys(*left);
    fill_in_keys(*right);
    const JoinInputs inputs = inputs_of(*left, *right);
    const JoinModel model(inputs);
    return Subplan{.inputs = left->inputs | right->inputs,
                   .rows = model.rows(),
                   .width = left->width + (inner ? right->width : 0),
                   .cost = left->cost + right->cost + model.least_cost().total(),
                   .left = left,
                   .right = right};
  }

  void fill_in_keys(Subplan& plan) const {
    if (plan.keys.size() == graph_.classes.size()) return;
    plan.keys.resize(graph_.classes.size());
    const JoinInputs inputs = inputs_of(*plan.left, *plan.right);
    const JoinModel model(inputs);
    const JoinCost cost = model.least_cost();
    const auto is_wanted = [&](size_t k) {
      return !includes(plan.inputs, graph_.classes[k].users);
    };

    for (size_t k = 0; k < plan.keys.size(); ++k) {
      if (!has(plan, graph_.classes[k]) || !is_wanted(k)) continue;
      const Side side = has(*plan.left, graph_.classes[k]) ? left_side : right_side;
      const Subplan& from = side == left_side ? *plan.left : *plan.right;
      plan.keys[k] = model.column_after(from.keys[k], side, cost);
    }
    if (inputs.type == JoinType::anti) return;
    auto key = inputs.keys.begin();
    for_each_key(*plan.left, *plan.right, [&](size_t a, size_t b, bool /*null_safe*/) {
      const auto& [on_left, on_right] = key->sides;
      const Side side = a == b && on_right.table_rows > on_left.table_rows ? right_side : left_side;
      if (is_wanted(a)) plan.keys[a] = model.key_after(*key, side, cost);
      ++key;
    });
  }

  // Each connected part of the graph that has a plan, and the single inputs of the others.
  std::vector<Subplan*> solved_parts() {
    std::vector<Subplan*> parts;
    InputSet done = 0;
    for (size_t i = 0; i < graph_.inputs.size(); ++i) {
      if (includes(done, only(i))) continue;
      InputSet part = only(i);
      while (const InputSet more = neighbours_of(graph_, part)) part |= more;
      if (!best_.contains(part)) part = only(i);
      parts.push_back(&best_.at(part));
      done |= part;
    }
    return parts;
  }

  // Again and again, joins the two parts that give the fewest rows, by a condition if any has one.
  Subplan* join_greedily(std::vector<Subplan*> parts) {
    absl::flat_hash_map<SetPair, std::optional<Subplan>> tried;
    const auto best_pair = [&](bool touching) {
      std::optional<Subplan> best;
      for (size_t i = 0; i < parts.size(); ++i) {
        const InputSet near = touching ? neighbours_of(graph_, parts[i]->inputs) : ~InputSet{0};
        for (size_t j = i + 1; j < parts.size(); ++j) {
          if ((near & parts[j]->inputs) == 0) continue;
          const auto [entry, added] = tried.try_emplace({parts[i]->inputs, parts[j]->inputs});
          if (added) entry->second = join(parts[i], parts[j]);
          const auto& joined = entry->second;
          if (joined && (!best || joined->rows < best->rows)) best = joined;
        }
      }
      return best;
    };
    while (parts.size() > 1) {
      std::optional<Subplan> joined = best_pair(true);
      if (!joined) joined = best_pair(false);
      if (!joined) throw internal_error("The inputs of a join fit together in no order.");
      std::erase(parts, joined->left);
      std::erase(parts, joined->right);
      parts.push_back(&(best_[joined->inputs] = *joined));
    }
    return parts.front();
  }

  static const Expr& member_in(const Subplan& plan, const JoinGraph::Class& equal) {
    return std::ranges::find_if(equal.members,
                                [&](const JoinGraph::Class::Member& member) {
                                  return includes(plan.inputs, only(member.input));
                                })
        ->value;
  }

  Plan to_plan(const Subplan& plan) const {
    if (!plan.left) return graph_.inputs[first_of(plan.inputs)].plan;
    const Subplan& left = *plan.left;
    const Subplan& right = *plan.right;
    Exprs tests;
    for (const JoinGraph::Class& equal : graph_.classes) {
      if (!has(left, equal) || !has(right, equal)) continue;
      tests.push_back(EqualTo(member_in(left, equal), member_in(right, equal)));
    }
    for (const auto& [conjunct, needs, share] : graph_.predicates) {
      if (conjunct && is_due(needs, left, right)) tests.push_back(conjunct);
    }
    if (right.type == JoinType::inner) {
      return Join(JoinType::inner, to_plan(left), to_plan(right), conjunction(tests));
    }
    const Expr& condition = graph_.inputs[first_of(right.inputs)].condition;
    const Plan joined = Join(right.type, to_plan(left), to_plan(right), condition);
    return tests.empty() ? joined : Filter(conjunction(tests), joined);
  }

  const JoinGraph& graph_;
  absl::node_hash_map<InputSet, Subplan> best_;
};

}  // namespace

Plan search_join_order(const JoinGraph& graph, Estimator& estimator) {
  return JoinSearch(graph, estimator).run();
}

}  // namespace graft::planner
