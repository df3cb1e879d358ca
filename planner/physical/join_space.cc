#include "graft/planner/physical/join_space.h"

#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/descend.h"
#include "graft/planner/physical/join_search.h"

namespace graft::planner {
namespace {

// A key's estimate is followed through at most this many joins at a time.
constexpr int deepest_estimate = 24;

void sort_and_merge(absl::InlinedVector<uint32_t, 4>& indexes) {
  if (indexes.size() < 2) return;
  std::ranges::sort(indexes);
  indexes.erase(std::unique(indexes.begin(), indexes.end()), indexes.end());
}

uint32_t leading_of(const Plan& plan) { return plan.is(Hinted) ? plan.as(Hinted)->leading : 0; }

Plan with_leading(const Plan& plan, uint32_t leading) {
  const auto* hinted = plan.as(Hinted);
  if (leading == 0 && hinted->hint == JoinHint::none) return hinted->child;
  return Hinted(hinted->hint, leading, hinted->child);
}

}  // namespace

JoinSpace::JoinSpace(const JoinCluster& cluster, ColumnSet wanted, Context& context)
    : estimator_(context.get<Estimator>()),
      costs_(context.find<const CostModel>()),
      has_own_estimator_(context.find<const CardinalityEstimator>() != nullptr),
      graph_(cluster, estimator_),
      plans_(graph_, std::move(wanted)),
      ties_(graph_.inputs.size()) {
  add_edges();
  for (size_t i = 0; const auto& [plan, zone] : graph_.inputs) {
    const Ties& ties = ties_[i];
    Subplan& leaf = trees_.emplace_back();
    leaf.inputs.insert(i++);
    leaf.rows = estimator_.of(plan).rows;
    leaf.zone = zone;
    leaf.degree = 1 + ties.classes.size() + ties.predicates.size() + ties.operators.size();
    leaf.width = width_of(output_of(plan));
    leaf.hint = hint_of(plan);
    leaf.plan = plan;
    inputs_.push_back(&leaf);
  }
  for (size_t index = 0; index < graph_.classes.size(); ++index) {
    for (const auto& [value, input] : graph_.classes[index].members) {
      Subplan& leaf = trees_[input];
      leaf.values.emplace_back(index, estimate_values(value, estimator_.of(leaf.plan)));
    }
  }
  follow_leading();
}

void JoinSpace::add_edges() {
  const auto tie = [&](const InputSet& inputs, auto Ties::* list, uint32_t index) {
    inputs.for_each([&](size_t input) { (ties_[input].*list).push_back(index); });
  };
  for (uint32_t i = 0; i < graph_.classes.size(); ++i) {
    const auto& [members, inputs] = graph_.classes[i];
    if (members.size() < 2) continue;
    tie(inputs, &Ties::classes, i);
    Exprs chain;
    for (size_t m = 1; m < members.size(); ++m) {
      chain.push_back(EqualTo(members[m - 1].value, members[m].value));
    }
    add_edge(JoinType::inner, inputs, conjunction(chain));
  }
  for (uint32_t i = 0; i < graph_.predicates.size(); ++i) {
    const Hypergraph::Predicate& predicate = graph_.predicates[i];
    tie(predicate.needs, &Ties::predicates, i);
    if (predicate.reads.size() > 1 && predicate.original.empty()) {
      add_edge(JoinType::inner, predicate.reads, predicate.conjunct);
    }
  }
  for (uint32_t i = 0; i < graph_.operators.size(); ++i) {
    const Hypergraph::Operator& join = graph_.operators[i];
    tie(join.needs, &Ties::operators, i);
    add_edge(type_of_step(join.node), join.reads, conjunction(conjuncts_of_step(join.node)));
  }
}

void JoinSpace::add_edge(JoinType type, const InputSet& inputs, Expr condition) {
  inputs.for_each([&](size_t input) { ties_[input].edges.push_back(edges_.size()); });
  edges_.push_back({type, inputs, std::move(condition)});
}

// The hint is followed up to the first join that would change the answer.
void JoinSpace::follow_leading() {
  std::vector<const JoinTree*> hinted = inputs_;
  const auto rank = [](const JoinTree* input) { return leading_of(own(input).plan); };
  std::erase_if(hinted, [&](const JoinTree* input) { return rank(input) == 0; });
  std::ranges::stable_sort(hinted, {}, rank);

  std::vector<InputSet> prefixes;
  const Subplan* joined = nullptr;
  for (const JoinTree* input : hinted) {
    joined = joined ? meet(joined, &own(input)) : &own(input);
    if (!joined) break;
    prefixes.push_back(joined->inputs);
  }
  if (prefixes.size() > 1) leading_ = std::move(prefixes);
  for (uint32_t i = 0; i < hinted.size(); ++i) {
    own(hinted[i]).plan = with_leading(own(hinted[i]).plan, i < leading_.size() ? i + 1 : 0);
  }
  if (!leading_.empty()) add_edge(JoinType::inner, leading_.back(), Literal(true));
}

bool JoinSpace::follows_leading(const Subplan& a, const Subplan& b) const {
  if (leading_.empty()) return true;
  const InputSet both = a.inputs | b.inputs;
  const InputSet& all = leading_.back();
  if (!both.intersects(all) || a.inputs.includes(all) || b.inputs.includes(all)) return true;
  return both.size() <= leading_.size() && both == leading_[both.size() - 1];
}

bool JoinSpace::connected(const JoinTree* a, const JoinTree* b) const {
  if (own(a).degree > own(b).degree) std::swap(a, b);
  bool found = false;
  a->inputs.for_each([&](size_t input) {
    found = found || std::ranges::any_of(ties_[input].edges, [&](uint32_t edge) {
              return edges_[edge].inputs.intersects(b->inputs);
            });
  });
  return found;
}

// A tree without its figures, or null if the two may not be joined.
JoinSpace::Subplan* JoinSpace::meet(const Subplan* first, const Subplan* second) {
  InputSet both = first->inputs | second->inputs;
  const auto is_due = [&](const InputSet& needs) {
    return both.includes(needs) && !first->inputs.includes(needs) &&
           !second->inputs.includes(needs);
  };
  const auto [fewer, more] =
      first->degree <= second->degree ? std::pair(first, second) : std::pair(second, first);
  Meeting meeting;
  bool clash = false;
  fewer->inputs.for_each([&](size_t input) {
    const Ties& ties = ties_[input];
    for (const uint32_t i : ties.classes) {
      if (graph_.classes[i].inputs.intersects(more->inputs)) meeting.classes.push_back(i);
    }
    for (const uint32_t i : ties.predicates) {
      if (is_due(graph_.predicates[i].needs)) meeting.predicates.push_back(i);
    }
    for (const uint32_t i : ties.operators) {
      const Hypergraph::Operator* join = &graph_.operators[i];
      if (join == meeting.join || !is_due(join->needs)) continue;
      clash |= std::exchange(meeting.join, join) != nullptr;
    }
  });

  size_t zone = first->zone;
  if (const Hypergraph::Operator* join = meeting.join) {
    if (!first->inputs.includes(join->sides[0])) std::swap(first, second);
    clash |= !first->inputs.includes(join->sides[0]) || !second->inputs.includes(join->sides[1]);
    zone = type_of_step(join->node) == JoinType::full ? join->zone : first->zone;
  } else {
    if (first->inputs.first() < second->inputs.first()) std::swap(first, second);
    clash = first->zone != second->zone;
  }
  if (clash) return nullptr;

  sort_and_merge(meeting.classes);
  sort_and_merge(meeting.predicates);
  Subplan& tree = trees_.emplace_back();
  tree.inputs = std::move(both);
  tree.left = first;
  tree.right = second;
  tree.zone = zone;
  tree.degree = first->degree + second->degree;
  tree.meeting = std::move(meeting);
  return &tree;
}

const JoinTree* JoinSpace::join(const JoinTree* a, const JoinTree* b) {
  if (!a || !b || a->inputs.intersects(b->inputs) || !follows_leading(own(a), own(b))) {
    return nullptr;
  }
  Subplan* tree = meet(&own(a), &own(b));
  if (!tree) return nullptr;
  const Subplan& left = own(tree->left);
  const Subplan& right = own(tree->right);
  const Weighed weighed = weigh(*tree, deepest_estimate);
  const JoinType type = weighed.inputs.type;
  const JoinModel model(weighed.inputs);
  tree->rows = std::max(1.0, model.rows() * weighed.share_after);
  if (has_own_estimator_) {
    const auto [asked, is_new] = asked_.try_emplace(tree->inputs);
    if (is_new) asked->second = estimator_.of(plan_of(tree)).rows;
    tree->rows = asked->second;
  }
  const bool only_asks = type == JoinType::semi || type == JoinType::anti;
  tree->width = left.width + (only_asks ? 0 : right.width);
  const auto hints = followed_hints(type, {left.hint, right.hint});
  tree->cost = left.cost + right.cost +
               choose_build_side(weighed.inputs, model, tree->rows, hints, costs_).cost;
  return tree;
}

JoinSpace::Weighed JoinSpace::weigh(const Subplan& tree, int depth) const {
  const Subplan& left = own(tree.left);
  const Subplan& right = own(tree.right);
  Weighed weighed{{JoinType::inner, {left.rows, right.rows}, {left.width, right.width}}, {}};
  const auto add = [&](size_t on_left, size_t on_right, bool null_safe) {
    weighed.inputs.keys.emplace_back(values_in(left, on_left, depth),
                                     values_in(right, on_right, depth), null_safe);
    weighed.key_classes.push_back({on_left, on_right});
  };
  const auto add_key = [&](const Hypergraph::Key& key) {
    const bool mirrored = right.inputs.contains(key.inputs[0]);
    add(key.classes[mirrored ? 1 : 0], key.classes[mirrored ? 0 : 1], key.null_safe);
  };

  const Hypergraph::Operator* join = tree.meeting.join;
  if (join) {
    const JoinType type = type_of_step(join->node);
    weighed.inputs.type = type == JoinType::right ? JoinType::left : type;
    weighed.inputs.residual_share = join->share;
    std::ranges::for_each(join->keys, add_key);
  }
  for (const uint32_t index : tree.meeting.classes) add(index, index, false);
  for (const uint32_t index : tree.meeting.predicates) {
    const Hypergraph::Predicate& predicate = graph_.predicates[index];
    const auto& key = predicate.key;
    if (!join && key &&
        left.inputs.contains(key->inputs[0]) != left.inputs.contains(key->inputs[1])) {
      add_key(*key);
    } else {
      (join ? weighed.share_after : weighed.inputs.residual_share) *= predicate.share;
    }
  }
  return weighed;
}

ColumnEstimate JoinSpace::values_in(const Subplan& tree, size_t index, int depth) const {
  const auto place = [&] {
    return std::ranges::lower_bound(tree.values, index, {},
                                    [](const auto& known) { return known.first; });
  };
  if (const auto known = place(); known != tree.values.end() && known->first == index) {
    return known->second;
  }
  const ColumnEstimate values = derive_values(tree, index, depth - 1);
  tree.values.emplace(place(), index, values);
  return values;
}

ColumnEstimate JoinSpace::derive_values(const Subplan& tree, size_t index, int depth) const {
  const Hypergraph::Class& equal = graph_.classes[index];
  if (depth <= 0) {
    ColumnEstimate values = values_in(trees_[member_among(tree.inputs, equal).input], index, 0);
    values.distinct = std::min(values.distinct, tree.rows);
    return values;
  }
  if (!tree.base) tree.base = std::make_unique<Base>(weigh(tree, depth));
  const auto& [weighed, model, cost] = *tree.base;
  const JoinType type = weighed.inputs.type;
  for (size_t i = 0; i < weighed.key_classes.size(); ++i) {
    const auto [on_left, on_right] = weighed.key_classes[i];
    if (on_left != index || (type != JoinType::inner && type != JoinType::semi)) continue;
    const KeyEstimate& key = weighed.inputs.keys[i];
    const bool right_is_larger =
        on_right == index && key.sides[right_side].table_rows > key.sides[left_side].table_rows;
    return model.key_after(key, right_is_larger ? right_side : left_side, cost);
  }
  const Side side = tree.left->inputs.intersects(equal.inputs) ? left_side : right_side;
  const Subplan& from = own(side == left_side ? tree.left : tree.right);
  return model.column_after(values_in(from, index, depth), side, cost);
}

Plan JoinSpace::plan_of(const JoinTree* tree) {
  const auto sides = [](const JoinTree* node) {
    return own(node).plan ? std::vector<const JoinTree*>() : std::vector{node->left, node->right};
  };
  return descend<Plan>(tree, sides, [&](const JoinTree* node, std::span<Plan> plans) {
    if (plans.empty()) return own(node).plan;
    return own(node).plan = plans_.joined({node->left->inputs, plans[0]},
                                          {node->right->inputs, plans[1]}, own(node).meeting);
  });
}

const JoinTree* JoinSpace::built_in_order() { return search_join_order(*this); }

bool JoinSpace::is_complete(const JoinTree* tree) const {
  return std::ranges::any_of(trees_, [&](const Subplan& known) { return &known == tree; }) &&
         tree->inputs.size() == inputs_.size();
}

}  // namespace graft::planner
