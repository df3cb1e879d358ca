#include "graft/analyzer/resolution/join_chains.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

using Columns = std::vector<NamedColumn>;

bool gives_left_only(JoinType type) { return type == JoinType::semi || type == JoinType::anti; }

Names side_by_side(const Columns& left, const Columns& right) {
  Names names;
  names.reserve(left.size() + right.size());
  for (const Columns* side : {&left, &right}) {
    for (const NamedColumn& column : *side) names.add(column);
  }
  return names;
}

Columns padded_if(bool padded, Columns columns) {
  if (!padded) return columns;
  for (NamedColumn& column : columns) column.value = as_nullable(AttributeRef(column.value));
  return columns;
}

// Each side's columns as they are above the join.
std::pair<Columns, Columns> sides_above(JoinType type, const Names& left, const Names& right) {
  const bool pads_left = type == JoinType::right || type == JoinType::full;
  const bool pads_right = type != JoinType::inner && type != JoinType::right;
  return {padded_if(pads_left, left.columns()),
          gives_left_only(type) ? Columns() : padded_if(pads_right, right.columns())};
}

Plan join_on(JoinType type, const NamedPlan& left, const NamedPlan& right, const Expr& written,
             Context& context) {
  Names names = side_by_side(left->names->columns(), right->names->columns());
  Expr condition = Literal(true);
  if (written) {
    const ColumnSet ids = output_ids(left->plan) | output_ids(right->plan);
    condition = resolve_condition(written, {Clause::other, names, ids}, context);
  }
  if (type != JoinType::inner) {
    const auto [left_columns, right_columns] = sides_above(type, *left->names, *right->names);
    names = side_by_side(left_columns, right_columns);
  }
  return named(std::move(names), checked(Join(type, left->plan, right->plan, condition), context));
}

// The keys come first and once each. Their other copies can still be reached through their tables.
Plan join_using(JoinType type, const NamedPlan& left, const NamedPlan& right,
                const ColumnNames& keys, Context& context) {
  auto [left_columns, right_columns] = sides_above(type, *left->names, *right->names);
  Exprs equalities;
  Columns front;
  Exprs merged;
  for (const std::string& key : keys) {
    const size_t l = key_position(*left->names, key, "left");
    const size_t r = key_position(*right->names, key, "right");
    equalities.push_back(
        EqualTo(left->names->columns()[l].value, right->names->columns()[r].value));
    // Their places are emptied here, and closed up below.
    if (!left_columns[l].value) continue;
    const NamedColumn from_left = std::exchange(left_columns[l], {});
    if (gives_left_only(type)) {
      front.push_back(from_left);
      continue;
    }
    const NamedColumn from_right = std::exchange(right_columns[r], {});
    if (type == JoinType::full) {
      const Expr either = resolve_alone(Coalesce({from_left.value, from_right.value}), context);
      merged.push_back(new_alias(either, from_left.name, context));
      front.push_back({from_left.name, to_attribute(merged.back())});
    }
    front.push_back(from_left);
    front.back().hidden = type == JoinType::full || type == JoinType::right;
    front.push_back(from_right);
    front.back().hidden = type != JoinType::right;
  }
  for (const Columns* side : {&left_columns, &right_columns}) {
    std::ranges::copy_if(*side, std::back_inserter(front),
                         [](const NamedColumn& column) { return static_cast<bool>(column.value); });
  }

  Plan plan = Join(type, left->plan, right->plan, resolve_alone(conjunction(equalities), context));
  if (!merged.empty()) {
    merged.insert(merged.end(), output_of(plan).begin(), output_of(plan).end());
    plan = Project(std::move(merged), std::move(plan));
  }
  // Where nothing is hidden, the names must follow the order of the plan's columns.
  if (gives_left_only(type)) return project(std::move(front), plan, context);
  return named(side_by_side(front, {}), std::move(plan));
}

ColumnNames shared_names(const Names& left, const Names& right) {
  ColumnNames shared;
  for (const NamedColumn& column : left.visible()) {
    if (!right.candidates({}, column.name).empty()) shared.push_back(column.name);
  }
  return shared;
}

}  // namespace

// ResolveJoins: resolves a join's ON, USING or NATURAL, and a lateral right side.
GRAFT_RULE_TO(ResolveJoins, Plan, .mandatory = true) {
  GRAFT_CASE((join), join = UnresolvedJoin.where(), when(ends_long_join_chain(join))) {
    return resolve_join_chain(join, context);
  };

  GRAFT_CASE((join, left, right),
             join = UnresolvedJoin.where(UnresolvedJoin.left = (left = Named.where()),
                                         UnresolvedJoin.right = Lateral(right))) {
    if (join->type != JoinType::inner && join->type != JoinType::left) {
      throw Error("INVALID_LATERAL_JOIN_TYPE", "Only an INNER, CROSS or LEFT join can be LATERAL.");
    }
    const NameScope outer = scope_of(Clause::other, left);
    const EnterScope entered(outer, context);
    return join.with(UnresolvedJoin.right = Plan(resolve(right, context)));
  };

  GRAFT_CASE((join, type, left, right, condition, keys, natural),
             join = UnresolvedJoin(type, left = Named.where(), right = Named.where(), condition,
                                   keys, natural)) {
    // Only a plan that came resolved can be on both sides.
    if (output_ids(left->plan).intersects(output_ids(right->plan))) {
      const Plan copy = copy_of(without_hidden(right, context)->plan, context);
      return join.with(UnresolvedJoin.right = Plan(named(copy)));
    }
    const ColumnNames shared = natural ? shared_names(*left->names, *right->names) : keys;
    if (shared.empty()) return join_on(type, left, right, condition, context);
    return join_using(type, left, right, shared, context);
  };
}

}  // namespace graft::analyzer
