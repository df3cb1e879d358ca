// Passes what a join learns on its build side down to the scans of its probe side.

#include "graft/algebra/interfaces/row_estimates.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/window.h"
#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/costs.h"
#include "graft/planner/cost/descend.h"
#include "graft/planner/cost/estimator.h"
#include "graft/planner/cost/join_model.h"
#include "graft/planner/physical/rules.h"

namespace graft::planner {
namespace {

// A filter on its way down. The rows that it may drop are those that its join would.
struct Sinking {
  uint32_t join;
  uint32_t key;
  Expr value;    // a column, or a cast of one
  double share;  // of the rows, that it keeps
  // Something between here and the join can fail, so must see no row that it would not have.
  bool under_risk = false;
  bool steady = false;
};
using Filters = std::vector<Sinking>;

// The column of a value that is cheap and safe to compute for any row. Else null.
const AttributeNode* column_of(const Expr& value) {
  const auto* cast = value.as(Cast);
  if (!cast) return value.as(Attribute);
  const bool cheap = !can_fail(value) && cast->type.storage() < Storage::string;
  return cheap ? cast->child.as(Attribute) : nullptr;
}

// The same filter, where its column is known as `replacement`.
std::optional<Sinking> restated(Sinking filter, const Expr& replacement) {
  const auto* cast = filter.value.as(Cast);
  filter.value = cast ? Cast(replacement, cast->type) : replacement;
  return column_of(filter.value) ? std::optional(std::move(filter)) : std::nullopt;
}

const AttributeRef* find_column(const Attributes& columns, const Sinking& filter) {
  const auto found = std::ranges::find(columns, column_of(filter.value)->id,
                                       [](const AttributeRef& column) { return column->id; });
  return found == columns.end() ? nullptr : &*found;
}

bool any_expression(const Physical& node, bool (*test)(const Expr&)) {
  bool found = false;
  node.for_each_child([&](const Tree& child) { found |= Expr::holds(child) && test(Expr(child)); });
  return found;
}

bool drops_unmatched_probe_rows(JoinMode mode) {
  using enum JoinMode;
  return mode == inner || mode == probe_semi || mode == build_semi || mode == build_anti ||
         mode == build_outer;
}

Physical apply(Filters filters, Physical plan) {
  std::ranges::stable_sort(filters, {}, &Sinking::share);
  for (const Sinking& filter : filters) {
    plan = JoinFilterExec(filter.join, filter.key, filter.value, filter.steady, plan);
  }
  return plan;
}

// The filters of a scan run after its cheap conjuncts, and before the costly ones.
Physical apply_within(Filters filters, const FilterExecNode& filter) {
  Exprs cheap;
  Exprs costly;
  for (Expr& test : conjuncts(filter.condition)) {
    (is_cheap(test) ? cheap : costly).push_back(std::move(test));
  }
  Physical plan = cheap.empty() ? filter.child : FilterExec(conjunction(cheap), filter.child);
  plan = apply(std::move(filters), plan);
  return costly.empty() ? plan : FilterExec(conjunction(costly), plan);
}

class FilterPlacer {
 public:
  explicit FilterPlacer(Context& context)
      : estimator_(context.get<CachingEstimator>()), report_(context.find<RowEstimates>()) {}

  Physical run(const Physical& root) {
    const auto finish = [](Task& task, std::span<Physical> children) {
      Physical node = with_children(task.node, children);
      if (task.join != 0) node = Ref<HashJoinExecKind>(node).with(HashJoinExec.id = task.join);
      return apply(std::move(task.filters), node);
    };
    return descend<Physical>(Task{root}, [&](Task& task) { return hand_down(task); }, finish);
  }

 private:
  struct Task {
    Physical node;
    Filters filters{};  // those that arrive, and then those that go no further
    uint32_t join = 0;
  };
  using Tasks = std::vector<Task>;

  Tasks hand_down(Task& task) {
    const Physical node = task.node;
    Tasks children;
    if (task.filters.empty() && !node.may_contain(HashJoinExec)) return children;
    const bool repeatable = !any_expression(node, [](const Expr& e) { return !deterministic(e); });
    const auto* filter = node.as(FilterExec);
    if (filter && repeatable && filter->child.is(ScanExec)) {
      task.node = apply_within(std::exchange(task.filters, {}), *filter);
      return children;
    }

    for (Physical& child : node.children()) children.push_back({std::move(child)});
    if (repeatable && !task.filters.empty()) {
      const bool risky = any_expression(node, can_fail);
      std::erase_if(task.filters, [&](Sinking sinking) {
        sinking.under_risk |= risky;
        return pass(sinking, node, children);
      });
    }
    if (const auto* join = node.as(HashJoinExec)) task.join = start_filters(*join, children);
    return children;
  }

  static bool give(Task& child, const Sinking& filter, const Expr& column) {
    auto moved = restated(filter, column);
    if (!moved) return false;
    child.filters.push_back(*std::move(moved));
    return true;
  }

  // Hands a filter to a node's children, if that keeps the answer.
  static bool pass(Sinking filter, const Physical& node, Tasks& children) {
    const Attributes& output = output_of(node);
    const auto position = static_cast<size_t>(find_column(output, filter) - output.data());
    const auto* sort = node.as(SortExec);
    if (node.is(FilterExec) || node.is(HintExec) || (sort && !sort->limit)) {
      return give(children[0], filter, output[position]);
    }
    if (node.is(NumberGroupsExec)) return give(children[0], filter, output[position]);
    if (const auto* project = node.as(ProjectExec)) {
      return give(children[0], filter, without_alias(project->columns[position]));
    }
    if (const auto* aggregate = node.as(HashAggregateExec)) {
      // A group that had lost only some of its rows could fail where the whole does not.
      filter.steady |= filter.under_risk;
      return position < aggregate->keys.size() &&
             give(children[0], filter, without_alias(aggregate->keys[position]));
    }
    if (const auto* window = node.as(WindowExec)) {
      // A partition loses all of its rows or none. It may hold both 0.0 and -0.0.
      filter.steady = true;
      const Expr column = output[position];
      return !type_of(column).is_floating() && std::ranges::count(window->partition, column) > 0 &&
             give(children[0], filter, column);
    }
    if (node.is(UnionExec)) {
      for (Task& input : children) give(input, filter, output_of(input.node)[position]);
      return true;
    }
    const auto* join = node.as(HashJoinExec);
    return join && pass_join(filter, *join, children[0], children[1]);
  }

  static bool pass_join(const Sinking& filter, const HashJoinExecNode& join, Task& probe,
                        Task& build) {
    using enum JoinMode;
    const AttributeRef* from_probe = find_column(output_of(join.probe), filter);
    const AttributeRef* column =
        from_probe ? from_probe : find_column(output_of(join.build), filter);
    const bool padded =
        from_probe ? join.mode == build_outer : join.mode == probe_outer || join.mode == single;
    if (!column || padded || join.mode == full) return false;

    // The other side may lose the partners of the rows that will be dropped. In an outer or anti
    // join that makes rows that are wrong until then.
    const bool only_loses =
        join.mode == inner || join.mode == probe_semi || join.mode == build_semi;
    const bool crosses = join.mode != mark_in && (only_loses || !filter.under_risk);
    bool crossed = false;
    for (const Expr& key : crosses ? join.keys : Exprs()) {
      const auto& [on_probe, on_build] = *key.as(Comparison);
      const auto* own = (from_probe ? on_probe : on_build).as(Attribute);
      if (crossed || !own || own->id != (*column)->id) continue;
      // With a filter on its build side's key, the join's own filter says all of it.
      const bool relays = only_loses && key.is(EqualTo) && column_of(on_probe);
      if (!from_probe && relays) break;
      crossed = give(from_probe ? build : probe, filter, from_probe ? on_build : on_probe);
      if (crossed && relays) return true;
    }
    return give(from_probe ? probe : build, filter, *column);
  }

  // Gives a join filters of its own, and returns its id, or 0 if none would be of use.
  uint32_t start_filters(const HashJoinExecNode& join, Tasks& children) {
    const Estimate* probe = estimator_.of_chosen(join.probe);
    const Estimate* build = estimator_.of_chosen(join.build);
    if (!probe || !build || !drops_unmatched_probe_rows(join.mode)) return join.id;
    const bool risky =
        std::ranges::any_of(join.keys, [](const Expr& key) { return can_fail(key); });

    uint32_t id = join.id;
    for (uint32_t i = 0; i < join.keys.size(); ++i) {
      const auto& [on_probe, on_build] = *join.keys[i].as(Comparison);
      if (!join.keys[i].is(EqualTo) || !column_of(on_probe)) continue;
      const ColumnEstimate probed = estimate_values(on_probe, *probe);
      KeyEstimate key(probed, estimate_values(on_build, *build), false);
      double& distinct = key.sides[right_side].distinct;
      const AttributeNode* column = column_of(on_build);
      for (const Sinking& above : children[1].filters) {
        const bool on_key = column && column->id == column_of(above.value)->id;
        distinct = on_key ? distinct * above.share : thinned(distinct, build->rows, above.share);
      }
      const double share = key.matched_share(left_side);
      // Where nobody has counted the values, a filter that costs little to make is worth a try.
      const bool may_pay = probed.guessed && build->rows * 16 < probe->rows;
      if (share > useful_filter_share && !may_pay) continue;
      if (id == 0) id = ++last_id_;
      children[0].filters.push_back({id, i, on_probe, share, risky});
      if (report_) report_->filters[{id, i}] = share;
    }
    return id;
  }

  CachingEstimator& estimator_;
  RowEstimates* report_;
  uint32_t last_id_ = 0;
};

}  // namespace

// PlaceJoinFilters: where a join's build side has few of the probe side's keys, the probe side
// drops the other rows as early as it can.
//   FROM (SELECT k, sum(v) FROM big GROUP BY k) JOIN small USING (k)
// aggregates only the rows of `big` whose k is in `small`. No filter goes through a limit.
GRAFT_RULE(PlaceJoinFilters, .order = Order::root_only) {
  GRAFT_CASE((plan), plan = any<Physical>()) { return FilterPlacer(context).run(plan); };
}

}  // namespace graft::planner
