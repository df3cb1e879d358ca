#include "graft/planner/physical/join_graph.h"

#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/descend.h"
#include "graft/planner/cost/selectivity.h"

namespace graft::planner {
namespace {

bool is_movable(const JoinNode& join) {
  using enum JoinType;
  return (join.type == inner || join.type == semi || join.type == anti) &&
         deterministic(join.condition);
}

// The child of a node that a cluster can reach through, else null.
const Plan* through(const Plan& plan) {
  if (const auto* filter = plan.as(Filter)) {
    return deterministic(filter->condition) ? &filter->child : nullptr;
  }
  const auto* project = plan.as(Project);
  const auto is_column = [](const Expr& column) { return column.is(Attribute); };
  return project && std::ranges::all_of(project->columns, is_column) ? &project->child : nullptr;
}

// Fills in a graph from the conditions of a cluster.
class GraphBuilder {
 public:
  GraphBuilder(JoinGraph& graph, const JoinCluster& cluster, Estimator& estimator)
      : graph_(graph), estimator_(estimator) {
    for (const Plan& plan : cluster.inputs) {
      for (const AttributeRef& column : output_of(plan))
        input_of_[column->id] = graph.inputs.size();
      graph.inputs.push_back({plan});
    }
    for (const JoinCluster::Condition& written : cluster.conditions) {
      written.type == JoinType::inner ? add_inner(written) : add_semi(written);
    }
    finish_classes();
    // Those that can fail go last, and stay in their order.
    std::ranges::stable_partition(graph.predicates, [](const JoinGraph::Predicate& predicate) {
      return !predicate.conjunct || !can_fail(predicate.conjunct);
    });
    filter_inputs();
  }

 private:
  static bool is_single(InputSet set) { return set != 0 && (set & (set - 1)) == 0; }

  InputSet inputs_read_by(const Expr& expr) const {
    if (const auto* column = expr.as(Attribute)) return only(input_of_.at(column->id));
    InputSet read = 0;
    for (const ColumnId id : references(expr).ids()) read |= only(input_of_.at(id));
    return read;
  }

  // An equality of one input with another.
  const ComparisonNode* as_edge(const Expr& conjunct) const {
    if (!conjunct.is(EqualTo) && !conjunct.is(EqualNullSafe)) return nullptr;
    const auto* equality = conjunct.as(Comparison);
    const InputSet left = inputs_read_by(equality->left);
    const InputSet right = inputs_read_by(equality->right);
    return is_single(left) && is_single(right) && left != right ? equality : nullptr;
  }

  void connect(InputSet set) {
    for (InputSet rest = set; rest != 0; rest &= rest - 1) {
      graph_.inputs[first_of(rest)].neighbours |= set & ~only(first_of(rest));
    }
  }

  void add_inner(const JoinCluster::Condition& written) {
    for (const Expr& conjunct : conjuncts(written.condition)) {
      const ComparisonNode* edge = as_edge(conjunct);
      if (edge && (conjunct.is(EqualTo) || !nullable(edge->left) || !nullable(edge->right))) {
        const size_t left = class_of(edge->left);
        const size_t right = class_of(edge->right);
        parents_[std::max(left, right)] = std::min(left, right);
        continue;
      }
      const InputSet read = inputs_read_by(conjunct);
      connect(read);
      // What can fail waits for all that it came after.
      InputSet needs = read != 0 ? read : only(first_of(written.below));
      if (!edge && can_fail(conjunct)) needs = written.below;
      if (edge)
        graph_.links.push_back({{class_of(edge->left), class_of(edge->right)}, needs, true});
      graph_.predicates.push_back({conjunct, needs, edge ? 1 : share_of(conjunct)});
    }
  }

  void add_semi(const JoinCluster::Condition& written) {
    size_t index = graph_.inputs.size() - 1;
    while (!includes(written.below, only(index))) --index;
    const InputSet right = only(index);
    InputSet needs = inputs_read_by(written.condition) | right;
    connect(needs);

    const Exprs tests = conjuncts(written.condition);
    const auto is_key = [&](const Expr& test) {
      return as_edge(test) && includes(inputs_read_by(test), right);
    };
    for (const Expr& test : tests) {
      if (!is_key(test) && can_fail(test)) needs = written.below;
    }
    for (const Expr& test : tests) {
      if (is_key(test)) {
        const auto& [a, b] = *test.as(Comparison);
        const bool null_safe = test.is(EqualNullSafe) && nullable(a) && nullable(b);
        graph_.links.push_back({{class_of(a), class_of(b)}, needs, null_safe});
      } else {
        graph_.predicates.push_back({Expr(), needs, share_of(test)});
      }
    }
    JoinGraph::Input& input = graph_.inputs[index];
    input.type = written.type;
    input.needs = needs & ~right;
    input.condition = written.condition;
  }

  double share_of(const Expr& conjunct) {
    Estimate read{most_rows};
    for (const ColumnId id : references(conjunct).ids()) {
      const auto& columns = estimator_.of(graph_.inputs[input_of_.at(id)].plan).columns;
      if (const auto found = columns.find(id); found != columns.end()) read.columns.insert(*found);
    }
    return Restriction({conjunct}, read).share();
  }

  size_t root_of(size_t index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  size_t class_of(const Expr& value) {
    const auto [entry, added] = indexes_.try_emplace(value, values_.size());
    if (added) {
      parents_.push_back(values_.size());
      values_.push_back(value);
    }
    return root_of(entry->second);
  }

  void finish_classes() {
    std::vector<size_t> class_index(values_.size());
    for (size_t i = 0; i < values_.size(); ++i) {
      class_index[i] = root_of(i) == i ? graph_.classes.size() : class_index[root_of(i)];
      if (root_of(i) == i) graph_.classes.emplace_back();
      JoinGraph::Class& equal = graph_.classes[class_index[i]];
      const InputSet input = inputs_read_by(values_[i]);
      equal.members.push_back({values_[i], first_of(input)});
      equal.users = equal.inputs |= input;
    }
    for (JoinGraph::Link& link : graph_.links) {
      for (size_t& index : link.classes) {
        index = class_index[index];
        graph_.classes[index].users |= link.needs;
      }
    }
    for (JoinGraph::Class& equal : graph_.classes) {
      connect(equal.inputs);
      std::ranges::stable_sort(equal.members, std::greater(), [&](const auto& member) {
        return estimate_values(member.value, estimator_.of(graph_.inputs[member.input].plan))
            .table_rows;
      });
    }
  }

  // What concerns one input alone becomes a filter on it.
  void filter_inputs() {
    std::vector<Exprs> tests(graph_.inputs.size());
    for (JoinGraph::Class& equal : graph_.classes) {
      absl::flat_hash_map<size_t, Expr> firsts;
      std::erase_if(equal.members, [&](const JoinGraph::Class::Member& member) {
        const auto [first, added] = firsts.try_emplace(member.input, member.value);
        if (!added) tests[member.input].push_back(EqualTo(first->second, member.value));
        return !added;
      });
    }
    std::erase_if(graph_.predicates, [&](const JoinGraph::Predicate& predicate) {
      if (!predicate.conjunct || !is_single(predicate.needs)) return false;
      tests[first_of(predicate.needs)].push_back(predicate.conjunct);
      return true;
    });
    for (size_t i = 0; i < tests.size(); ++i) {
      Plan& plan = graph_.inputs[i].plan;
      if (!tests[i].empty()) plan = Filter(conjunction(tests[i]), plan);
    }
  }

  JoinGraph& graph_;
  Estimator& estimator_;
  absl::flat_hash_map<ColumnId, size_t> input_of_;
  // A union-find over the operands of equalities.
  Exprs values_;
  std::vector<size_t> parents_;
  absl::flat_hash_map<Expr, size_t> indexes_;
};

}  // namespace

bool JoinCluster::starts_at(const Plan& plan) {
  // Stacked filters and projections are merged by now, so a longer look would find nothing.
  const Plan* node = &plan;
  for (int depth = 0; node && depth < 4; ++depth, node = through(*node)) {
    if (const auto* join = node->as(Join)) return is_movable(*join);
  }
  return false;
}

JoinCluster::JoinCluster(const Plan& root) {
  struct Task {
    const Plan* plan;
    bool whole = false;
  };
  size_t count = 1;
  const auto take_apart = [&](Task& task) -> std::vector<Task> {
    task.whole = task.whole || count == most_inputs || !starts_at(*task.plan);
    if (task.whole) return {};
    const auto* join = task.plan->as(Join);
    if (!join) return {{through(*task.plan)}};
    ++count;
    return {{&join->left}, {&join->right, join->type != JoinType::inner}};
  };
  const auto note = [&](Task& task, std::span<InputSet> children) {
    if (task.whole) {
      inputs.push_back(*task.plan);
      return only(inputs.size() - 1);
    }
    const InputSet below = children.front() | children.back();
    if (const auto* join = task.plan->as(Join)) {
      conditions.push_back({join->condition, below, join->type});
    } else if (const auto* filter = task.plan->as(Filter)) {
      conditions.push_back({filter->condition, below});
    }
    return below;
  };
  descend<InputSet>(Task{&root}, take_apart, note);
}

JoinGraph::JoinGraph(const JoinCluster& cluster, Estimator& estimator) {
  const GraphBuilder builder(*this, cluster, estimator);
}

}  // namespace graft::planner
