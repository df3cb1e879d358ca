// The keys and dependencies of each built-in node.

#include <absl/container/flat_hash_set.h>

#include <memory>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/algebra/plans/sample.h"
#include "graft/algebra/plans/window.h"

namespace graft {
namespace {

// Lists of literals are searched for a key in their first few columns only.
constexpr size_t most_searched_columns = 8;

// Whether `value_of` gives another literal for each of `rows`.
bool all_differ(const auto& rows, const auto& value_of) {
  absl::flat_hash_set<Expr> seen;
  return std::ranges::all_of(rows, [&](const auto& row) {
    const Expr value = value_of(row);
    return value.is(Literal) && agreeing_means_identical(type_of(value)) &&
           seen.insert(value).second;
  });
}

bool tells_apart(const Exprs& tuples, size_t position) {
  return all_differ(tuples, [&](const Expr& row) { return row.as(Tuple)->values[position]; });
}

Dependencies of_scan(const ScanNode& scan, const ColumnSet& output) {
  Dependencies result;
  result.add_columns(output);
  for (const Ordinals& ordinals : scan.relation->keys()) {
    ColumnSet key;
    const bool is_read = std::ranges::all_of(ordinals, [&](uint32_t ordinal) {
      const auto found = std::ranges::find(scan.ordinals, ordinal);
      if (found != scan.ordinals.end()) key.insert(scan.output[found - scan.ordinals.begin()]->id);
      return found != scan.ordinals.end();
    });
    if (is_read) result.add_key(std::move(key));
  }
  return result;
}

Dependencies of_values(const ValuesNode& values, const ColumnSet& output) {
  Dependencies result;
  result.add_columns(output);
  for (size_t i = 0; i < std::min(values.output.size(), most_searched_columns); ++i) {
    if (tells_apart(values.rows, i)) result.add_key(ColumnSet({values.output[i]}));
  }
  return result;
}

Dependencies with_columns(const Plan& child, const Exprs& named) {
  Dependencies result = dependencies(child);
  result.add_definitions(named, output_ids(child));
  return result;
}

// One row of each group stands for it, so what held for the child's rows still does.
Dependencies of_aggregate(const AggregateNode& groups, const ColumnSet& output) {
  if (groups.keys.empty()) return {};
  Dependencies result = with_columns(groups.child, groups.keys);
  result.add_columns(output);
  result.add_key(ColumnSet(to_attributes(groups.keys)));
  return result;
}

bool is_lateral(const Plan& left, const Plan& right) {
  return outer_references(right).intersects(output_ids(left));
}

// The pairs that meet a condition.
Dependencies of_matches(const Plan& left, const Plan& right, const Expr& condition) {
  Dependencies result = dependencies(left);
  result.pair_with(dependencies(right));
  result.add_condition(condition, output_ids(left) | output_ids(right));
  return result;
}

// The columns of `side` that have a value in each of its rows that meets `condition`.
ColumnSet never_null(const Plan& side, const Expr& condition) {
  ColumnSet columns;
  for (const AttributeRef& column : output_of(side)) {
    if (!column->nullable) columns.insert(column->id);
  }
  for (const Expr& part : conjuncts(condition)) {
    if (!part.is(Comparison) || !part.facts().strict) continue;
    for (const Expr& operand : part.children()) {
      if (const auto* column = operand.as(Attribute)) columns.insert(column->id);
    }
  }
  return columns & output_ids(side);
}

Dependencies padded(const Plan& side, const ColumnSet& never_null) {
  Dependencies result = dependencies(side);
  result.pad_with_nulls(never_null);
  return result;
}

// A row of `kept` is padded once or not at all, so a key of each side makes one of the join.
void add_joint_key(Dependencies& join, const Plan& kept, const Plan& other) {
  const auto& first = dependencies(kept).some_key();
  const auto& second = dependencies(other).some_key();
  if (first && second) join.add_key(*first | *second);
}

Dependencies of_outer_join(const Plan& kept, const Plan& other, const JoinNode& join) {
  Dependencies result = dependencies(kept);
  result.pair_with(padded(other, never_null(other, join.condition)));
  if (join.type != JoinType::single && !has_one_match(kept, other, join.condition)) {
    add_joint_key(result, kept, other);
    return result;
  }
  if (const auto& key = dependencies(kept).some_key()) result.add_key(*key);
  // Rows that look the same to the condition find the same match.
  const ColumnSet tested = references(join.condition) & output_ids(kept);
  const auto is_exact = [&](const AttributeRef& column) {
    return !tested.contains(column->id) || agreeing_means_identical(column->type);
  };
  if (deterministic(join.condition) && std::ranges::all_of(output_of(kept), is_exact)) {
    result.add_dependency(tested, output_ids(other));
  }
  return result;
}

Dependencies of_full_join(const Plan& left, const Plan& right) {
  const ColumnSet in_left = never_null(left, Literal(true));
  const ColumnSet in_right = never_null(right, Literal(true));
  Dependencies result = padded(left, in_left);
  result.pair_with(padded(right, in_right));
  // Else an unmatched row of each side could have NULLs in both keys.
  const auto shows_padding = [](const Plan& side, const ColumnSet& present) {
    const auto& key = dependencies(side).some_key();
    return key && key->intersects(present);
  };
  if (shows_padding(left, in_left) || shows_padding(right, in_right)) {
    add_joint_key(result, left, right);
  }
  return result;
}

Dependencies of_join(const JoinNode& join) {
  using enum JoinType;
  if (join.type == semi || join.type == anti) return dependencies(join.left);
  if (is_lateral(join.left, join.right)) {
    // What is known of the right side holds for one left row at a time.
    if (join.type == right || join.type == full) return {};
    Dependencies result = dependencies(join.left);
    if (join.type != single) result.repeat_rows();
    return result;
  }
  if (join.type == inner) return of_matches(join.left, join.right, join.condition);
  if (join.type == full) return of_full_join(join.left, join.right);
  return join.type == right ? of_outer_join(join.right, join.left, join)
                            : of_outer_join(join.left, join.right, join);
}

// With a literal that tells the inputs apart, the columns that hold their keys make one.
Dependencies of_union(const UnionNode& all) {
  const auto is_tag = [&](size_t position) {
    return all_differ(all.inputs, [&](const Plan& input) {
      const auto* project = input.as(Project);
      return project ? without_alias(project->columns[position]) : Expr(output_of(input)[position]);
    });
  };
  size_t tag = 0;
  while (tag < all.output.size() && !is_tag(tag)) ++tag;
  if (tag == all.output.size()) return {};
  ColumnSet key({all.output[tag]});
  for (const Plan& input : all.inputs) {
    if (!dependencies(input).is_key(output_ids(input))) return {};
    std::vector<ColumnId> columns;
    for (const AttributeRef& column : output_of(input)) columns.push_back(column->id);
    const ColumnSet own = dependencies(input).reduced({columns.rbegin(), columns.rend()});
    for (size_t i = 0; i < columns.size(); ++i) {
      if (own.contains(columns[i])) key.insert(all.output[i]->id);
    }
  }
  Dependencies result;
  result.add_key(std::move(key));
  return result;
}

Dependencies repeated(const Plan& child) {
  Dependencies result = dependencies(child);
  result.repeat_rows();
  return result;
}

Dependencies of_expand(const ExpandNode& expand) {
  Dependencies result = repeated(expand.child);
  if (expand.projections.empty()) return result;
  const auto& key = dependencies(expand.child).some_key();
  for (size_t i = 0; i < expand.output.size(); ++i) {
    const AttributeRef& column = expand.output[i];
    const Expr& value = expand.projections[0].as(Tuple)->values[i];
    const auto has_it = [&](const Expr& row) { return row.as(Tuple)->values[i] == value; };
    if (std::ranges::all_of(expand.projections, has_it)) {
      result.add_definitions({Alias(value, column->name, column->id)}, output_ids(expand.child));
    } else if (key && tells_apart(expand.projections, i)) {
      result.add_key(*key | ColumnSet({column}));
    }
  }
  return result;
}

Dependencies of_window(const WindowNode& window, const ColumnSet& output) {
  Dependencies result = dependencies(window.child);
  result.add_columns(output);
  if (!std::ranges::all_of(window.partition, [](const Expr& e) { return e.is(Attribute); })) {
    return result;
  }
  for (const Expr& named : window.calls) {
    const auto* call = without_alias(named).as(WindowCall);
    if (!call || call->function.name != "row_number") continue;
    result.add_key((references(window.partition) & output) | ColumnSet({to_attribute(named)}));
  }
  return result;
}

Dependencies derived(const Plan& plan) {
  const ColumnSet& output = output_ids(plan);
  if (const auto declared = plan.facts().derive_dependencies) return declared(plan);
  if (const auto* scan = plan.as(Scan)) return of_scan(*scan, output);
  if (const auto* join = plan.as(Join)) return of_join(*join);
  if (const auto* project = plan.as(Project)) return with_columns(project->child, project->columns);
  if (const auto* filter = plan.as(Filter)) {
    Dependencies result = dependencies(filter->child);
    result.add_condition(filter->condition, output);
    return result;
  }
  if (const auto* groups = plan.as(Aggregate)) return of_aggregate(*groups, output);
  if (const auto* values = plan.as(Values)) return of_values(*values, output);
  if (const auto* all = plan.as(Union)) return of_union(*all);
  if (const auto* expand = plan.as(Expand)) return of_expand(*expand);
  if (const auto* window = plan.as(Window)) return of_window(*window, output);
  if (const auto* generate = plan.as(Generate)) return repeated(generate->child);
  if (const auto* extend = plan.as(Extend)) {
    Dependencies result = dependencies(extend->child);
    result.add_definitions(extend->columns, output);
    return result;
  }
  const bool keeps_rows = plan.is(Sort) || plan.is(Limit) || plan.is(MarkJoin) || plan.is(Shared) ||
                          plan.is(TableSample) || plan.is(Repartition);
  return keeps_rows ? dependencies(plan.children()[0]) : Dependencies();
}

const Dependencies* known(const Plan& plan) {
  return plan.facts().known_dependencies.load(std::memory_order_acquire);
}

void derive(const Plan& plan) {
  const PlanFacts& facts = plan.facts();
  auto result = std::make_unique<Dependencies>(facts.resolved ? derived(plan) : Dependencies());
  result->add_columns(facts.output_ids);
  if (facts.max_rows && *facts.max_rows <= 1) result->add_key({});
  const Dependencies* absent = nullptr;
  if (facts.known_dependencies.compare_exchange_strong(absent, result.get())) {
    std::ignore = result.release();  // the facts own it now
  }
}

}  // namespace

const Dependencies& dependencies(const Plan& plan) {
  if (const Dependencies* found = known(plan)) return *found;
  walk_up(
      plan, [](const Tree& node) { return Plan::holds(node) && !known(Plan(node)); },
      [](const Tree& node) { derive(Plan(node)); });
  return *known(plan);
}

bool has_one_match(const Plan& side, const Plan& other, const Expr& condition) {
  const auto& key = dependencies(other).some_key();
  if (!key) return false;
  // Among the matches of one row, its columns are constants.
  Dependencies matches = dependencies(other);
  matches.add_condition(condition, output_ids(side) | output_ids(other));
  return matches.is_key(output_ids(side));
}

}  // namespace graft
