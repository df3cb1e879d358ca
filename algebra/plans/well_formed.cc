// What the types of a node's fields do not say, and the optimizer and the operators rely on.

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/match.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/expressions/unresolved_window.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/contracts.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/physical.h"
#include "graft/algebra/plans/plan_columns.h"
#include "graft/algebra/plans/rank_limit.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/sample.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/algebra/plans/unresolved.h"

namespace graft {
namespace {

using Problem = std::optional<std::string>;

Problem unless(bool holds, const char* problem) { return holds ? Problem() : problem; }

bool is_condition(const Expr& expr) { return !expr || type_of(expr).is(TypeId::boolean); }

bool can_hold(const AttributeRef& column, DataType type, bool nullable) {
  return column->type == type && (column->nullable || !nullable);
}

bool rows_fit(const Attributes& output, const Exprs& rows) {
  const auto fits = [](const AttributeRef& column, const Expr& value) {
    return can_hold(column, type_of(value), nullable(value));
  };
  return std::ranges::all_of(rows, [&](const Expr& row) {
    return row.is(Tuple) && std::ranges::equal(output, row.as(Tuple)->values, fits);
  });
}

Problem scan_problem(const RelationRef& relation, const Ordinals& ordinals,
                     const Attributes& output) {
  if (ordinals.size() != output.size()) return "has not one ordinal for each column";
  const Schema& schema = relation->schema();
  for (size_t i = 0; i < output.size(); ++i) {
    const Field* field = ordinals[i] < schema.size() ? &schema[ordinals[i]] : nullptr;
    if (field && absl::EqualsIgnoreCase(field->name, output[i]->name)) {
      const bool narrows = relation->prunes_fields() && is_narrowing(output[i]->type, field->type);
      if (can_hold(output[i], narrows ? output[i]->type : field->type, field->nullable)) continue;
    }
    return fmt::format("reads {} as column {} of {}, which has {} there",
                       to_string(to_schema({output[i]})[0]), ordinals[i] + 1, relation.name,
                       field ? to_string(*field) : "no column");
  }
  return {};
}

bool can_push(const Expr& filter, const Relation& relation) {
  const Schema& schema = relation.schema();
  const auto exists = [&](const auto& column) {
    return column->index < schema.size() && schema[column->index].type == column->type;
  };
  return is_condition(filter) && deterministic(filter) && !can_fail(filter) &&
         references(filter).empty() && std::ranges::all_of(collect(filter, InputColumn), exists) &&
         relation.supports(filter) != FilterSupport::unsupported;
}

Problem join_problem(const HashJoinExecNode& join) {
  const auto is_key = [&](const Expr& key) {
    return (key.is(EqualTo) || key.is(EqualNullSafe)) &&
           ColumnSet(output_of(join.probe)).includes(references(key.as(Comparison)->left)) &&
           ColumnSet(output_of(join.build)).includes(references(key.as(Comparison)->right));
  };
  if (!std::ranges::all_of(join.keys, is_key)) return "has a key that does not equate its sides";
  if (!is_condition(join.residual) || !is_condition(join.test)) return "tests what is no boolean";
  if (join.mode < JoinMode::mark) return unless(!join.mark && !join.test, "has a mark or a test");
  if (!join.mark.is(Attribute) || !is_condition(join.mark)) return "has no boolean mark";
  return unless(
      join.mode == JoinMode::mark || (join.keys.size() == 1 && !join.residual && !join.test),
      "has more than its one key");
}

template <class Def>
bool all_are(const auto& list, Def def) {
  return std::ranges::all_of(list, [&](const Tree& node) { return node.is(def); });
}

Problem count_problem(uint32_t partitions) {
  return unless(partitions > 0 && partitions <= max_partitions, "has no partitions, or too many");
}

Problem fraction_problem(double fraction) {
  return unless(fraction >= 0 && fraction <= 1, "keeps no share of the rows");
}

GRAFT_RULE_TO(CheckFields, Problem) {
  GRAFT_CASE((relation, ordinals, output), Scan(relation, ordinals, output)) {
    return scan_problem(relation, ordinals, output);
  };
  GRAFT_CASE((relation, ordinals, output), ScanExec(relation, ordinals, output, _)) {
    return scan_problem(relation, ordinals, output);
  };
  GRAFT_CASE((relation, filter), ScanExec(relation, _, _, has(filter))) {
    return unless(can_push(filter, *relation.relation), "has a filter that its table cannot take");
  };
  GRAFT_CASE((output, rows), Values(output, rows) | Expand(output, rows, _)) {
    return unless(rows_fit(output, rows), "has a row that does not fit its columns");
  };
  GRAFT_CASE((output, rows), ValuesExec(output, rows) | ExpandExec(output, rows, _)) {
    return unless(rows_fit(output, rows), "has a row that does not fit its columns");
  };
  GRAFT_CASE((condition), FilterExec(condition, _)) {
    return unless(is_condition(condition), "tests what is no boolean");
  };
  GRAFT_CASE((aggregate), HashAggregateExec(_, has(aggregate), _)) {
    const auto* call = without_alias(aggregate).as(AggregateCall);
    return unless(call && !call->distinct, "has an aggregate that is not one plain call");
  };
  GRAFT_CASE((key), SortExec(has(key), _, _)) {
    return unless(key.is(SortOrder), "has a key that is no SortOrder");
  };
  GRAFT_CASE((partition, order), RankLimitExec(partition, order, _, _, _)) {
    return unless(is_valid_window(partition, order, {}), "has a key that does not fit");
  };
  GRAFT_CASE((partition, order, calls), WindowExec(partition, order, calls, _)) {
    return unless(is_valid_window(partition, order, calls),
                  "has a key or a call that does not fit");
  };
  GRAFT_CASE((output, input), UnionExec(output, has(input))) {
    return unless(output_of(input).size() == output.size(), "has an input of another width");
  };
  GRAFT_CASE((generator, kept, output), GenerateExec(generator, _, kept, output, _)) {
    return unless(generates(generator, output) && all_are(kept, Attribute),
                  "has columns that its generator does not give");
  };
  GRAFT_CASE((output, anchor, step), RecursionExec(_, output, anchor, step, _, _)) {
    return unless(
        has_columns_like(output, output_of(anchor)) && has_columns_like(output, output_of(step)),
        "has an input with other columns");
  };
  GRAFT_CASE((count), Repartition(count, _, _)) { return count_problem(count); };
  GRAFT_CASE((count), RepartitionExec(count, _, _)) { return count_problem(count); };
  GRAFT_CASE((fraction), TableSample(fraction, _, _)) { return fraction_problem(fraction); };
  GRAFT_CASE((fraction), TableSampleExec(fraction, _, _)) { return fraction_problem(fraction); };
  GRAFT_CASE((mark), MarkJoin.where(MarkJoin.mark = mark)) {
    return unless(is_condition(mark), "has no boolean mark");
  };
  GRAFT_CASE((join), join = HashJoinExec.where()) { return join_problem(*join); };
}

bool is_definition(const Plan& plan) {
  return plan.is(SubqueryAlias) && !plan.as(SubqueryAlias)->name.empty();
}

// What the parser's nodes look like when the parser has made them.
GRAFT_RULE_TO(CheckSyntax, Problem) {
  GRAFT_CASE((name), UnresolvedRelation(name)) { return unless(!name.empty(), "has no name"); };
  GRAFT_CASE((name), UnresolvedColumn(name)) { return unless(!name.empty(), "has no name"); };
  GRAFT_CASE((except), Star(_, except)) {
    return unless(all_are(except, UnresolvedColumn), "leaves out what is no column");
  };
  GRAFT_CASE((rows), UnresolvedValues(rows)) {
    return unless(!rows.empty() && all_are(rows, Tuple), "needs Tuples for rows");
  };
  GRAFT_CASE((order), Select.where(Select.order = order)) {
    return unless(all_are(order, SortOrder), "has a key that is no SortOrder");
  };
  GRAFT_CASE((order, start, end), WindowSpec(_, order, _, start, end)) {
    const bool bounded = start && end && start.is(FrameBound) && end.is(FrameBound);
    return unless(all_are(order, SortOrder) && (bounded || (!start && !end)),
                  "needs SortOrders, and two FrameBounds or none");
  };
  GRAFT_CASE((groups), Unpivot.where(Unpivot.groups = groups)) {
    return unless(!groups.empty() && all_are(groups, UnresolvedAlias), "needs groups with labels");
  };
  GRAFT_CASE((inputs), SetOperation(inputs)) {
    return unless(inputs.size() > 1, "needs two inputs");
  };
  GRAFT_CASE((definition), With(_, has(definition), _)) {
    return unless(is_definition(definition), "has a definition with no name");
  };
  GRAFT_CASE((tests, results), UnresolvedCase(_, tests, results, _)) {
    return unless(!tests.empty() && tests.size() == results.size(), "needs a result for each test");
  };
  GRAFT_CASE((grouping, element), grouping = MultiGrouping(has(element))) {
    return unless(element.is(Tuple) || (grouping.is(GroupingSets) && element.is(MultiGrouping)),
                  "needs Tuples of keys");
  };
  GRAFT_CASE((sets), ChosenSets(_, sets)) { return unless(sets.is(MultiGrouping), "has no sets"); };
  GRAFT_CASE((node), node = any<Plan>(),
             when(node.kind().qualified_name.starts_with("graft::analyzer::"))) {
    return "exists only during analysis";
  };
}

Problem children_problem(const Tree& plan) {
  Problem problem;
  ColumnSet given;
  plan.for_each_child([&](const Tree& child) {
    if (!Expr::holds(child)) {
      if (!Plan::holds(child) && !Physical::holds(child)) return;
      const ColumnSet own(columns_of(child));
      if (own.intersects(given)) problem = "gets one column from two children";
      given |= own;
    } else if (!resolved(Expr(child))) {
      problem = "has operands of the wrong types in " + to_string(child);
    } else if (!plan.is(ScanExec) && contains(child, InputColumn)) {
      problem = "reads a column by position";
    } else if (Physical::holds(plan) && has_subquery(child)) {
      problem = "has a subquery";
    }
  });
  return problem;
}

Problem output_problem(const Tree& plan) {
  absl::flat_hash_map<ColumnId, DataType> types;
  for (const AttributeRef& column : columns_of(plan)) {
    if (types.try_emplace(column->id, column->type).first->second != column->type) {
      return "gives two columns with one id";
    }
  }
  return {};
}

// Each working table lies in the step of a recursion with its id and columns.
template <class Loop, class Table>
Problem working_table_problem(const Tree& root, Loop loop, Table table) {
  absl::flat_hash_set<const Node*> filled;
  for (const auto& recursion : collect(root, loop, Scope::enter_nested)) {
    for (const auto& level : collect(recursion->step, table, Scope::enter_nested)) {
      if (level->id == recursion->id && has_columns_like(level->output, recursion->output)) {
        filled.insert(level.node());
      }
    }
  }
  const auto is_filled = [&](const Tree& level) { return filled.contains(level.node()); };
  return unless(std::ranges::all_of(collect(root, table, Scope::enter_nested), is_filled),
                "a working table belongs to no recursion above it");
}

// Each filter lies in the probe side of the one join that fills it.
Problem join_filter_problem(const Tree& root) {
  absl::flat_hash_map<const Node*, int> fillers;
  for (const auto& join : collect(root, HashJoinExec)) {
    if (join->id == 0) continue;
    for (const auto& filter : collect(join->probe, JoinFilterExec)) {
      if (filter->join != join->id) continue;
      const auto* key =
          filter->key < join->keys.size() ? join->keys[filter->key].as(EqualTo) : nullptr;
      fillers[filter.node()] += key && type_of(key->left) == type_of(filter->value) ? 1 : 2;
    }
  }
  absl::flat_hash_map<uint32_t, int> joins;
  for (const auto& join : collect(root, HashJoinExec)) ++joins[join->id];
  for (const auto& filter : collect(root, JoinFilterExec)) {
    if (fillers[filter.node()] != 1 || joins[filter->join] != 1) {
      return "a JoinFilterExec names no key of one join above it";
    }
  }
  return {};
}

}  // namespace

Problem is_well_formed(const Tree& /*input*/, const Tree& result) {
  static const Rule check_syntax = CheckSyntax();
  static const Rule check_fields = CheckFields();
  Context context;
  Problem problem;
  absl::flat_hash_set<const Node*> seen;
  const auto enter = [&](const Tree& node) { return !problem && seen.insert(node.node()).second; };
  walk_up(result, enter, [&](const Tree& node) {
    if (problem) return;
    const auto take = [&](const Case&, Problem found) { return !(problem = std::move(found)); };
    check_syntax.offer<Problem>(node, context, take);
    if (Physical::holds(node) || (Plan::holds(node) && resolved(Plan(node)))) {
      if (!problem) problem = children_problem(node);
      if (!problem) check_fields.offer<Problem>(node, context, take);
      if (!problem) problem = output_problem(node);
    }
    if (problem) problem = fmt::format("a {} {}", node.kind().name, *problem);
  });
  if (!problem) problem = working_table_problem(result, Recursion, WorkingTable);
  if (!problem) problem = working_table_problem(result, RecursionExec, WorkingTableExec);
  return problem ? problem : join_filter_problem(result);
}

}  // namespace graft
