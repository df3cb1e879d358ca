#include "graft/planner/physical/hypergraph.h"

#include "graft/algebra/expressions/null_rejection.h"
#include "graft/algebra/plans/hints.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/selectivity.h"
#include "graft/planner/physical/canonical_order.h"

namespace graft::planner {
namespace {

using Step = JoinCluster::Step;

Plan filtered_under_hint(const Plan& plan, const Exprs& tests) {
  const auto* hinted = plan.as(Hinted);
  const Plan filter = Filter(conjunction(tests), hinted ? hinted->child : plan);
  return hinted ? Hinted(hinted->hint, hinted->leading, filter) : filter;
}

class Builder {
 public:
  Builder(Hypergraph& graph, const JoinCluster& cluster, Estimator& estimator)
      : graph_(graph),
        estimator_(estimator),
        numbers_(canonical_numbers(cluster, estimator)),
        positions_(numbers_.size()),
        zones_(cluster.zones) {
    graph.inputs.resize(numbers_.size());
    for (size_t position = 0; position < numbers_.size(); ++position) {
      const JoinCluster::Input& input = cluster.inputs[position];
      const size_t number = numbers_[position];
      graph.inputs[number] = input;
      positions_[number] = position;
      zones_[input.zone].anchored.insert(number);
      for (const AttributeRef& column : output_of(input.plan)) input_of_[column->id] = number;
    }
    for (const Step& step : cluster.steps) {
      if (type_of_step(step.node) != JoinType::inner) {
        add_operator(step);
        continue;
      }
      for (const Expr& conjunct : conjuncts_of_step(step.node)) add_conjunct(conjunct, step);
    }
    finish_classes();
    order_predicates();
    filter_inputs();
  }

 private:
  struct Zone {
    // What must be joined before the zone's own join: all but the left joins that may follow it.
    InputSet anchored;
    // The rest is known once that join has been added.
    size_t parent = 0;
    bool is_outer = false;  // a side of a left or full join
    InputSet exit;          // what it takes for its columns to be as the parent zone sees them
  };

  InputSet written_between(size_t begin, size_t end) const {
    InputSet set;
    for (size_t position = begin; position < end; ++position) set.insert(numbers_[position]);
    return set;
  }

  size_t input_of(ColumnId column) const {
    const auto found = input_of_.find(column);
    if (found != input_of_.end()) return found->second;
    throw Error("INVALID_PLAN",
                fmt::format("A join reads the column #{}, which none of its inputs has.", column));
  }

  InputSet inputs_read_by(const Expr& expr) const {
    if (const auto* column = expr.as(Attribute)) return {input_of(column->id)};
    InputSet read;
    for (const ColumnId id : references(expr).ids()) read.insert(input_of(id));
    return read;
  }

  // `read`, and what pads those inputs on their way up to `zone`.
  InputSet seen_from(size_t zone, const InputSet& read) const {
    InputSet needs = read;
    read.for_each([&](size_t input) {
      for (size_t z = graph_.inputs[input].zone; z != zone; z = zones_[z].parent) {
        needs |= zones_[z].exit;
      }
    });
    return needs;
  }

  // The deepest zone that holds all of `read`, and that only outer joins part from `home`.
  // A zone has a higher number than its parent.
  size_t deepest_zone(size_t home, const InputSet& read) const {
    size_t common = graph_.inputs[read.first()].zone;
    read.for_each([&](size_t input) {
      for (size_t zone = graph_.inputs[input].zone; zone != common;) {
        size_t& deeper = zone > common ? zone : common;
        deeper = zones_[deeper].parent;
      }
    });
    for (size_t zone = common; zone != home; zone = zones_[zone].parent) {
      if (!zones_[zone].is_outer) common = zones_[zone].parent;
    }
    return common;
  }

  // An equality of one input with another. Its classes are numbers of operands, until the end.
  std::optional<Hypergraph::Key> as_key(const Expr& conjunct) {
    if (!conjunct.is(EqualTo) && !conjunct.is(EqualNullSafe)) return std::nullopt;
    const auto& [a, b] = *conjunct.as(Comparison);
    const InputSet left = inputs_read_by(a);
    const InputSet right = inputs_read_by(b);
    if (left.size() != 1 || right.size() != 1 || left == right) return std::nullopt;
    return Hypergraph::Key{{operand(a, left.first()), operand(b, right.first())},
                           {left.first(), right.first()},
                           conjunct.is(EqualNullSafe) && nullable(a) && nullable(b)};
  }

  void add_conjunct(const Expr& conjunct, const Step& step) {
    const auto key = as_key(conjunct);
    const bool within_zone = key && std::ranges::all_of(key->inputs, [&](size_t input) {
                               return graph_.inputs[input].zone == step.zone;
                             });
    if (within_zone && !key->null_safe) {
      parents_[root_of(key->classes[0])] = root_of(key->classes[1]);
      return;
    }
    const InputSet reads = inputs_read_by(conjunct);
    InputSet needs = seen_from(step.zone, reads.empty() ? InputSet{numbers_[step.begin]} : reads);
    const double share = key ? 1 : share_of(conjunct);
    Hypergraph::Predicate predicate{conjunct, reads, needs, share, key};
    if (!within_zone && can_fail(conjunct)) {
      // It waits for all that it came after. The optimizer has made the copies for single inputs.
      predicate.needs = written_between(step.begin, step.end);
      if (!key && reads.size() > 1 && needs != predicate.needs) {
        graph_.predicates.push_back(
            {PassOnError(conjunct), reads, std::move(needs), share, {}, predicate.needs});
        predicate.share = 1;
      }
    }
    zones_[step.zone].anchored |= predicate.needs;
    graph_.predicates.push_back(std::move(predicate));
  }

  void add_operator(const Step& step) {
    using enum JoinType;
    const JoinType type = type_of_step(step.node);
    const auto side_of = [&](size_t input) { return positions_[input] < step.middle ? 0 : 1; };
    Hypergraph::Operator join{.node = step.node, .zone = step.zone};

    // A second match fails a single join.
    bool fails = type == single && step.node.is(Join);
    for (const Expr& conjunct : conjuncts_of_step(step.node)) {
      join.reads |= inputs_read_by(conjunct);
      const auto key = as_key(conjunct);
      const bool is_key = key && side_of(key->inputs[0]) != side_of(key->inputs[1]);
      is_key ? join.keys.push_back(*key) : void(join.share *= share_of(conjunct));
      fails |= can_fail(conjunct) && !(is_key && (type == semi || type == anti));
    }
    std::array<InputSet, 2> reads;
    join.reads.for_each([&](size_t input) { reads[side_of(input)].insert(input); });

    // (a LEFT JOIN b) LEFT JOIN c is a LEFT JOIN (b LEFT JOIN c) if c never matches a padded b.
    const bool associates = (type == left || type == right) && !fails && !reads[0].empty() &&
                            rejects_padding(*step.node.as(Join));
    if (fails) {
      join.sides = {written_between(step.begin, step.middle),
                    written_between(step.middle, step.end)};
    } else {
      const InputSet first = reads[0].empty() ? InputSet{numbers_[step.begin]} : reads[0];
      join.sides[0] =
          seen_from(associates ? deepest_zone(step.zone, first) : step.first_zone, first);
      if (type == full) join.sides[0] |= zones_[step.first_zone].anchored;
      join.sides[1] = seen_from(step.second_zone, reads[1]) | zones_[step.second_zone].anchored;
    }
    join.needs = join.sides[0] | join.sides[1];
    for (const int side : {0, 1}) {
      if (reads[side].empty()) join.reads.insert(join.sides[side].first());
    }

    const InputSet exit = join.needs | seen_from(step.first_zone, reads[0]);
    for (const size_t zone : {step.first_zone, step.second_zone}) {
      if (zone == step.zone) continue;
      zones_[zone].parent = step.zone;
      zones_[zone].is_outer = type == left || type == right || type == full;
      zones_[zone].exit = exit;
    }
    if (!associates) zones_[step.zone].anchored |= exit;
    if (const auto* mark = step.node.as(MarkJoin)) {
      input_of_[mark->mark.as(Attribute)->id] = numbers_[step.middle];
    }
    graph_.operators.push_back(std::move(join));
  }

  static bool rejects_padding(const JoinNode& join) {
    const Plan& kept = join.type == JoinType::right ? join.right : join.left;
    return rejects_nulls(join.condition, output_ids(kept));
  }

  double share_of(const Expr& conjunct) {
    Estimate read{most_rows};
    for (const ColumnId id : references(conjunct).ids()) {
      const auto& columns = estimator_.of(graph_.inputs[input_of(id)].plan).columns;
      if (const auto found = columns.find(id); found != columns.end()) read.columns.insert(*found);
    }
    return Restriction({conjunct}, read).share();
  }

  size_t root_of(size_t index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  size_t operand(const Expr& value, size_t input) {
    const auto [entry, added] = indexes_.try_emplace(value, operands_.size());
    if (added) {
      parents_.push_back(operands_.size());
      operands_.push_back({value, input});
    }
    return entry->second;
  }

  void finish_classes() {
    // The largest table comes first, and the rest of the order is only to be canonical.
    std::vector<std::tuple<double, size_t, uint64_t, size_t>> order;
    for (size_t i = 0; i < operands_.size(); ++i) {
      const auto& [value, input] = operands_[i];
      const double rows =
          estimate_values(value, estimator_.of(graph_.inputs[input].plan)).table_rows;
      order.emplace_back(-rows, input, fingerprint(value), i);
    }
    std::ranges::sort(order);
    std::vector<size_t> class_of_root(operands_.size(), operands_.size());
    for (const auto& [rows, input, label, i] : order) {
      size_t& index = class_of_root[root_of(i)];
      if (index == operands_.size()) {
        index = graph_.classes.size();
        graph_.classes.emplace_back();
      }
      graph_.classes[index].members.push_back(operands_[i]);
      graph_.classes[index].inputs.insert(input);
    }
    const auto renumber = [&](Hypergraph::Key& key) {
      for (size_t& index : key.classes) index = class_of_root[root_of(index)];
    };
    for (Hypergraph::Predicate& predicate : graph_.predicates) {
      if (predicate.key) renumber(*predicate.key);
    }
    for (Hypergraph::Operator& join : graph_.operators) std::ranges::for_each(join.keys, renumber);
  }

  // Those that can fail go last, and stay in their order.
  void order_predicates() {
    auto& predicates = graph_.predicates;
    if (predicates.size() < 2) return;
    std::vector<std::tuple<bool, size_t, uint64_t, size_t>> order;
    for (size_t i = 0; i < predicates.size(); ++i) {
      const Hypergraph::Predicate& predicate = predicates[i];
      can_fail(predicate.conjunct)
          ? order.emplace_back(true, 0, 0, i)
          : order.emplace_back(false, predicate.needs.first(), fingerprint(predicate.conjunct), i);
    }
    std::ranges::sort(order);
    std::vector<Hypergraph::Predicate> sorted;
    for (const auto& [fails, input, label, i] : order) sorted.push_back(std::move(predicates[i]));
    predicates = std::move(sorted);
  }

  // What concerns one input alone becomes a filter on it.
  void filter_inputs() {
    std::vector<Exprs> tests(graph_.inputs.size());
    for (Hypergraph::Class& equal : graph_.classes) {
      if (equal.members.size() == equal.inputs.size()) continue;
      absl::flat_hash_map<size_t, Expr> firsts;
      std::erase_if(equal.members, [&](const Hypergraph::Class::Member& member) {
        const auto [first, added] = firsts.try_emplace(member.input, member.value);
        if (!added) tests[member.input].push_back(EqualTo(first->second, member.value));
        return !added;
      });
    }
    std::erase_if(graph_.predicates, [&](const Hypergraph::Predicate& predicate) {
      if (predicate.needs.size() > 1) return false;
      tests[predicate.needs.first()].push_back(predicate.conjunct);
      return true;
    });
    for (size_t i = 0; i < tests.size(); ++i) {
      Plan& plan = graph_.inputs[i].plan;
      if (!tests[i].empty()) plan = filtered_under_hint(plan, tests[i]);
    }
  }

  Hypergraph& graph_;
  Estimator& estimator_;
  std::vector<size_t> numbers_;    // of the inputs, by their position as written
  std::vector<size_t> positions_;  // the reverse
  std::vector<Zone> zones_;
  absl::flat_hash_map<ColumnId, size_t> input_of_;
  // A union-find over the operands of equalities.
  std::vector<Hypergraph::Class::Member> operands_;
  std::vector<size_t> parents_;
  absl::flat_hash_map<Expr, size_t> indexes_;
};

}  // namespace

Hypergraph::Hypergraph(const JoinCluster& cluster, Estimator& estimator) {
  const Builder builder(*this, cluster, estimator);
}

}  // namespace graft::planner
