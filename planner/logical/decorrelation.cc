// Correlated conditions are pulled up, from the leaves to the top, where they become a join's. Most
// nodes let them pass, and an Aggregate lets equalities pass by grouping on their inner sides. A
// Window partitions on them, and a Limit becomes a Window that numbers the rows.
//
// Where that is not enough, the plan is "grounded": joined with its domain, the distinct values of
// the outer columns that it reads. The domain's columns then stand in for those, and all that is
// left to pull up is that the two are equal.

#include "graft/planner/logical/decorrelation.h"

#include "graft/algebra/plans/window.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/domains.h"
#include "graft/planner/logical/properties.h"
#include "graft/planner/logical/sorts.h"

namespace graft::optimizer {
namespace {

using enum JoinType;

// Whether the calls of an Aggregate may see rows that no outer row asks for. An overflow of the
// aggregate itself is not counted, as in Spark: every sum would need a domain.
bool has_harmless_inputs(const Exprs& calls) {
  return std::ranges::all_of(
      calls, [](const Expr& alias) { return all_harmless(without_alias(alias).children()); });
}

class Decorrelator {
 public:
  Decorrelator(const Plan& outer, const Plan& inner, Context& context)
      : outer_(outer),
        correlated_(outer_references(inner) & output_ids(outer)),
        context_(context) {}

  struct Flat : Decorrelated {
    // The rows are those that some outer row asks for, and the conditions say only which.
    bool grounded = false;
    // The SortOrders that the rows follow, over columns of `plan`, for a Limit further up.
    Exprs order{};
  };

  Flat flatten(const Plan& inner) {
    const auto enter = [&](const Tree& node) {
      return Plan::holds(node) && is_correlated(Plan(node));
    };
    walk_up(inner, enter, [&](const Tree& node) {
      Flat flat = flatten_node(Plan(node));
      done_.insert_or_assign(node.node(), std::move(flat));
    });
    return flat_of(inner);
  }

  // The top of `inner` runs above the join, for the outer rows alone, and needs no domain.
  Plan lateral_join(Plan inner) {
    Plans top;
    while (is_correlated(inner) && inner.is(Project)) {
      top.push_back(std::exchange(inner, inner.as(Project)->child));
    }
    Plan joined;
    if (const auto* total = inner.as(Aggregate);
        total && total->keys.empty() && is_correlated(inner)) {
      joined = join_total(outer_, {}, *total, flatten(total->child));
    } else if (inner == one_row()) {
      joined = outer_;
    } else {
      const Flat flat = flatten(inner);
      joined = Join(JoinType::inner, outer_, flat.plan, conjunction(flat.conditions));
    }
    for (; !top.empty(); top.pop_back()) {
      joined = with_columns(joined, top.back().as(Project)->columns);
    }
    return joined;
  }

 private:
  bool is_correlated(const Plan& plan) const {
    return outer_references(plan).intersects(correlated_);
  }
  bool is_correlated(const Expr& expr) const { return references(expr).intersects(correlated_); }

  Flat flat_of(const Plan& plan) const {
    return is_correlated(plan) ? done_.at(plan.node()) : Flat{{plan}};
  }

  static Plan with_columns(const Plan& plan, const Exprs& named) {
    return extended(plan, without_repeats(only(named, [&](const Expr& column) {
                      return !output_ids(plan).contains(id_of(column));
                    })));
  }

  // The columns of the plan that its conditions and its order read, which must reach the top.
  static Exprs carried_columns(const Flat& flat) {
    const ColumnSet read = references(flat.conditions) | references(flat.order);
    return without_repeats(only(columns_of(flat.plan),
                                [&](const Expr& column) { return read.contains(id_of(column)); }));
  }

  std::optional<Key> key_in(const Flat& flat, const Expr& condition) const {
    return as_key(condition, output_ids(flat.plan), correlated_);
  }

  // For each outer column, an inner one that equals it.
  Substitution stand_ins(const Flat& flat) const {
    Substitution found;
    for (const Expr& condition : flat.conditions) {
      const auto key = key_in(flat, condition);
      if (!key || !key->first.is(Attribute) || !key->second.is(Attribute)) continue;
      found.emplace(id_of(key->second), key->first);
    }
    return found;
  }

  Exprs outer_columns() const {
    return without_repeats(only(columns_of(outer_), [&](const Expr& column) {
      return correlated_.contains(id_of(column));
    }));
  }

  // One row for each combination of the outer columns, grounded.
  Flat domain() {
    const Copy copy = fresh_copy(domain_source(outer_, correlated_), context_);
    Flat flat{{}, true};
    Exprs keys;
    for (const Expr& column : outer_columns()) {
      if (!type_of(column).is_orderable()) {
        throw unsupported_subquery(
            "UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
            fmt::format("This subquery cannot read the outer column `{}`, since "
                        "values of {} cannot be compared.",
                        column.as(Attribute)->name, to_sql(type_of(column))),
            outer_);
      }
      keys.push_back(copy.columns.at(id_of(column)));
      flat.conditions.push_back(EqualNullSafe(column, keys.back()));
    }
    flat.plan = Aggregate(keys, Exprs(), copy.plan);
    return flat;
  }

  Flat grounded(const Flat& flat) {
    if (flat.grounded) return flat;
    Flat result = domain();
    result.order = flat.order;
    const Exprs conditions = substituted(flat.conditions, stand_ins(result));
    result.plan = flat.plan == one_row()
                      ? filtered(result.plan, conditions)
                      : Join(inner, result.plan, flat.plan, conjunction(conditions));
    return result;
  }

  // `exprs` without outer columns, ready to run on the rows of `flat`. It grounds `flat` if that
  // lacks a stand-in, or still has rows that could raise an error that the query would not.
  Exprs localized(const Exprs& exprs, Flat& flat, bool may_see_spare_rows) {
    Exprs local = substituted(exprs, stand_ins(flat));
    const bool safe = may_see_spare_rows || flat.conditions.empty();
    if (flat.grounded || (safe && !references(local).intersects(correlated_))) return local;
    flat = grounded(flat);
    return substituted(exprs, stand_ins(flat));
  }
  Exprs localized(const Exprs& exprs, Flat& flat) {
    return localized(exprs, flat, all_harmless(exprs));
  }

  Flat with_conditions(Flat flat, const Exprs& conditions) const {
    Exprs local;
    for (const Expr& condition : conditions) {
      const Expr here = flat.grounded ? substitute(condition, stand_ins(flat)) : condition;
      if (!is_correlated(here) && (harmless(here) || flat.grounded || flat.conditions.empty())) {
        local.push_back(here);
        continue;
      }
      // Two columns that equal one outer column equal each other, which joins them here.
      const bool may_link = harmless(here) && key_in(flat, here);
      const Expr linked = may_link ? substitute(here, stand_ins(flat)) : Expr();
      if (linked && !is_correlated(linked)) {
        local.push_back(linked);
      } else {
        flat.conditions.push_back(here);
      }
    }
    flat.plan = filtered(flat.plan, local);
    return flat;
  }

  // Whether the conditions keep or drop all the rows that agree on their inner sides.
  bool has_only_equalities(const Flat& flat) const {
    const auto can_wait = [&](const Expr& condition) {
      return key_in(flat, condition) ||
             (deterministic(condition) && reads_only(condition, correlated_));
    };
    return std::ranges::all_of(flat.conditions, can_wait);
  }

  Flat with_equalities(const Flat& flat) {
    return has_only_equalities(flat) ? flat : grounded(flat);
  }

  // Names those inner sides, and has the conditions read them by name.
  Exprs take_inner_sides(Flat& flat) const {
    Exprs sides;
    for (Expr& condition : flat.conditions) {
      const auto key = key_in(flat, condition);
      if (!key) continue;
      sides.push_back(key->first.is(Attribute) ? key->first
                                               : new_alias(key->first, "key", context_));
      condition = Ref<ComparisonKind>(condition).with(
          Comparison.left = key->second, Comparison.right = Expr(to_attribute(sides.back())));
    }
    return sides;
  }

  // The same, as columns of the plan: each outer row finds its own partitions.
  Exprs partition_keys(Flat& flat) const {
    const Exprs sides = without_repeats(take_inner_sides(flat));
    flat.plan = with_columns(flat.plan, sides);
    return to_exprs(to_attributes(sides));
  }

  // Groups by `keys` and by what the conditions compare, so that each outer row finds its own
  // groups.
  Flat grouped(const Flat& input, Exprs keys, Exprs calls) {
    Flat flat = with_equalities(input);
    flat.order.clear();
    const bool safe = all_harmless(keys) && has_harmless_inputs(calls);
    localized(concatenated(keys, calls), flat, safe);
    calls = inlined(calls, stand_ins(flat));
    keys = inlined(keys, stand_ins(flat));
    keys = concatenated(keys, take_inner_sides(flat));
    // With no keys, it would give a row even where no input row meets the conditions.
    if (keys.empty()) keys.push_back(new_alias(Literal(true), "any", context_));
    flat.plan = Aggregate(without_repeats(keys), calls, flat.plan);
    return flat;
  }

  // An Aggregate with no keys has a row even for an outer row that finds no group, in which a count
  // is 0 and not NULL. `renamed` gives the columns of `rows` for the outer ones.
  Plan join_total(const Plan& rows, const Substitution& renamed, const AggregateNode& total,
                  const Flat& input) {
    const AggregateSteps steps =
        split_aggregates(total.aggregates, [&](const Expr& column, const Expr& call) {
          return or_empty_result(as_nullable(AttributeRef(column)), call, context_);
        });
    const Flat groups = grouped(input, {}, steps.calls);
    const Expr condition = conjunction(substituted(groups.conditions, renamed));
    return extended(Join(left, rows, groups.plan, condition), substituted(steps.results, renamed));
  }

  Flat flatten_aggregate(const AggregateNode& node) {
    if (node.keys.empty()) {
      Flat flat = domain();
      flat.plan = join_total(flat.plan, stand_ins(flat), node, flat_of(node.child));
      return flat;
    }
    const AggregateSteps steps =
        split_aggregates(node.aggregates, [](const Expr& column, const Expr&) { return column; });
    return flatten_project(grouped(flat_of(node.child), node.keys, steps.calls),
                           concatenated(to_exprs(to_attributes(node.keys)), steps.results));
  }

  Flat flatten_project(Flat flat, const Exprs& columns) {
    localized(columns, flat);
    const Exprs named = inlined(columns, stand_ins(flat));
    flat.plan = Project(without_repeats(concatenated(named, carried_columns(flat))), flat.plan);
    return flat;
  }

  Flat flatten_join(const JoinNode& join) {
    Flat l = flat_of(join.left);
    Flat r = flat_of(join.right);
    l.order = r.order = {};
    if (join.type == full) return flatten_full_join(grounded(l), grounded(r), join.condition);
    if (join.type == right || (join.type == inner && r.grounded)) std::swap(l, r);
    const Exprs on = concatenated(r.conditions, conjuncts(join.condition));
    if (join.type == inner) {
      l.plan = Join(inner, l.plan, r.plan, Literal(true));
      return with_conditions(l, on);
    }
    const Exprs local = localized(on, l, all_harmless(on) && join.type != single);
    l.plan = Join(join.type == right ? left : join.type, l.plan, r.plan, conjunction(local));
    return l;
  }

  Flat flatten_full_join(const Flat& l, const Flat& r, const Expr& condition) {
    const Substitution in_left = stand_ins(l);
    const Substitution in_right = stand_ins(r);
    const Exprs on = substituted(concatenated(r.conditions, conjuncts(condition)), in_left);
    Flat flat{{}, true};
    Exprs either;
    for (const Expr& column : outer_columns()) {
      const Expr value = Coalesce(Exprs{in_left.at(id_of(column)), in_right.at(id_of(column))});
      either.push_back(new_alias(value, column.as(Attribute)->name, context_));
      flat.conditions.push_back(EqualNullSafe(column, as_nullable(to_attribute(either.back()))));
    }
    flat.plan = extended(Join(full, l.plan, r.plan, conjunction(on)), either);
    return flat;
  }

  Flat flatten_mark_join(const MarkJoinNode& join) {
    Flat l = flat_of(join.left);
    const Flat r = flat_of(join.right);
    const Expr on = conjunction(concatenated(r.conditions, conjuncts(join.condition)));
    const Exprs local = localized({on, join.test}, l);
    l.plan = MarkJoin(l.plan, r.plan, local[0], local[1], join.mark);
    return l;
  }

  // New columns for a Union or an Expand to define in place of `columns`.
  Attributes successors(const Exprs& columns) {
    Attributes fresh;
    for (const Field& field : to_schema(to_attributes(columns))) {
      fresh.push_back(new_attribute(field, context_));
    }
    return fresh;
  }

  Flat flatten_union(const UnionNode& all) {
    const Exprs outer = outer_columns();
    Plans inputs;
    for (const Plan& input : all.inputs) {
      const Flat flat = grounded(flat_of(input));
      const Exprs columns = concatenated(columns_of(input), substituted(outer, stand_ins(flat)));
      inputs.push_back(Project(columns, flat.plan));
    }
    const Attributes added = successors(outer);
    Flat flat{{Union(concatenated(all.output, added), inputs)}, true};
    for (size_t i = 0; i < outer.size(); ++i) {
      flat.conditions.push_back(EqualNullSafe(outer[i], added[i]));
    }
    return flat;
  }

  Flat flatten_expand(const Attributes& output, const Exprs& tuples, Flat flat) {
    flat.order.clear();
    Exprs rows = localized(tuples, flat);
    const Exprs carried = carried_columns(flat);
    const Attributes added = successors(carried);
    for (Expr& row : rows) row = Tuple(concatenated(row.as(Tuple)->values, carried));
    flat.plan = Expand(concatenated(output, added), rows, flat.plan);
    flat.conditions =
        substituted(flat.conditions, by_position(to_attributes(carried), to_exprs(added)));
    return flat;
  }

  Flat flatten_window(const WindowNode& window) {
    Flat flat = with_equalities(flat_of(window.child));
    const Exprs keys = concatenated(window.partition, window.order);
    localized(concatenated(keys, window.calls), flat,
              all_harmless(keys) && has_harmless_inputs(window.calls));
    const Substitution local = stand_ins(flat);
    const Exprs partition =
        concatenated(partition_keys(flat), substituted(window.partition, local));
    flat.plan = Window(without_repeats(partition), substituted(window.order, local),
                       substituted(window.calls, local), flat.plan);
    flat.order.clear();
    return flat;
  }

  Flat flatten_sort(const SortNode& sort) {
    Flat flat = flat_of(sort.child);
    flat.order = localized(sort.order, flat);
    flat.plan = Sort(flat.order, flat.plan);
    return flat;
  }

  Flat flatten_limit(const LimitNode& limit) {
    if (limit.offset == 0 && has_at_most(limit.count.value_or(UINT64_MAX), limit.child)) {
      return flat_of(limit.child);
    }
    Flat flat = flat_of(limit.child);
    if (flat.order.empty() && !flat.grounded && !has_only_equalities(flat)) {
      // The join with the domain would lose the order in which the rows come.
      flat.plan = with_row_numbers({}, {}, flat.plan, context_);
      flat.order = {SortOrder(output_of(flat.plan).back(), true, true)};
    }
    flat = with_equalities(flat);
    const Exprs partition = partition_keys(flat);
    const Plan rows = flat.order.empty() ? flat.plan : unsorted(flat.plan);
    flat.plan = with_row_numbers(partition, flat.order, rows, context_);

    const Expr number = output_of(flat.plan).back();
    const auto bound = [](uint64_t count) { return std::min<uint64_t>(count, INT32_MAX); };
    const auto up_to = [&](uint64_t count) {
      return LessThanOrEqual(number, Literal(static_cast<int32_t>(bound(count))));
    };
    Exprs kept;
    if (limit.offset > 0) kept.push_back(Not(up_to(limit.offset)));
    if (limit.count) kept.push_back(up_to(bound(limit.offset) + bound(*limit.count)));
    flat.plan = filtered(flat.plan, kept);
    return flat;
  }

  // A plugin's node: the conditions move up through it if a filter could move down.
  Flat flatten_other(const Plan& node) {
    const Plans children = node.children();
    if (children.size() == 1) {
      Flat flat = flat_of(children[0]);
      flat.order.clear();
      const Exprs local = localized(node.children<Expr>(), flat);
      auto next = local.begin();
      flat.plan = node.map_children<Expr>([&](const Expr&) { return *next++; })
                      .map_children([&](const Plan&) { return flat.plan; });
      const ColumnSet read = references(flat.conditions) & output_ids(flat.plan.children()[0]);
      const std::optional<ColumnSet>& passes = flat.plan.facts().passes[0];
      if (all_deterministic(flat.conditions) &&
          (read.empty() || (passes && passes->includes(read)))) {
        return flat;
      }
    }
    throw unsupported_subquery(
        "ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
        fmt::format("A subquery cannot read the outer query's columns under {}.", node.kind().name),
        node);
  }

  Flat flatten_node(const Plan& node) {
    if (const auto* filter = node.as(Filter)) {
      return with_conditions(flat_of(filter->child), conjuncts(filter->condition));
    }
    if (const auto* project = node.as(Project)) {
      return flatten_project(flat_of(project->child), project->columns);
    }
    if (const auto* expand = node.as(Expand)) {
      return flatten_expand(expand->output, expand->projections, flat_of(expand->child));
    }
    if (const auto* values = node.as(Values)) {
      return flatten_expand(values->output, values->rows, {{one_row()}});
    }
    if (const auto* aggregate = node.as(Aggregate)) return flatten_aggregate(*aggregate);
    if (const auto* join = node.as(Join)) return flatten_join(*join);
    if (const auto* join = node.as(MarkJoin)) return flatten_mark_join(*join);
    if (const auto* all = node.as(Union)) return flatten_union(*all);
    if (const auto* window = node.as(Window)) return flatten_window(*window);
    if (const auto* sort = node.as(Sort)) return flatten_sort(*sort);
    if (const auto* limit = node.as(Limit)) return flatten_limit(*limit);
    return flatten_other(node);
  }

  const Plan& outer_;
  ColumnSet correlated_;
  Context& context_;
  absl::flat_hash_map<const Node*, Flat> done_;
};

}  // namespace

Decorrelated decorrelate(const Plan& outer, const Plan& inner, Context& context) {
  Decorrelator::Flat flat = Decorrelator(outer, inner, context).flatten(inner);
  return {std::move(flat.plan), std::move(flat.conditions)};
}

Plan lateral_join(const Plan& outer, const Plan& inner, Context& context) {
  return Decorrelator(outer, inner, context).lateral_join(inner);
}

}  // namespace graft::optimizer
