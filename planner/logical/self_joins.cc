#include <optional>
#include <ranges>

#include "graft/algebra/interfaces/source.h"
#include "graft/planner/logical/building.h"
#include "graft/planner/logical/column_path.h"
#include "graft/planner/logical/key_rules.h"
#include "graft/planner/logical/properties.h"

namespace graft::optimizer {
namespace {

using enum JoinType;
using Path = std::vector<ColumnStep>;

// The ordinal of the column that a path leads to in a Scan.
std::optional<uint32_t> scanned_ordinal(const Path& path) {
  const auto* scan = path.back().node.as(Scan);
  if (!scan) return std::nullopt;
  const auto column = std::ranges::find(scan->output, path.back().column, id_of);
  if (column == scan->output.end()) return std::nullopt;
  return scan->ordinals[column - scan->output.begin()];
}

// Whether both paths end in one key of one relation.
bool lead_to_one_row(const Path& a, const Path& b) {
  const auto ordinal = scanned_ordinal(a);
  if (!ordinal || ordinal != scanned_ordinal(b)) return false;
  const auto& relation = a.back().node.as(Scan)->relation.relation;
  return relation == b.back().node.as(Scan)->relation.relation &&
         std::ranges::count(relation->keys(), Ordinals{*ordinal}) > 0;
}

// The top of `path`, which also gives the columns of `twin`, read from the Scan that it ends in.
Plan with_columns_of(const ScanNode& twin, const Path& path) {
  const ScanNode& scan = *path.back().node.as(Scan);
  Ordinals ordinals = scan.ordinals;
  Attributes output = scan.output;
  Exprs copies;
  for (size_t i = 0; i < twin.output.size(); ++i) {
    const auto found = std::ranges::find(ordinals, twin.ordinals[i]);
    if (found != ordinals.end()) {
      copies.push_back(redefined(twin.output[i], output[found - ordinals.begin()]));
    } else {
      ordinals.push_back(twin.ordinals[i]);
      output.push_back(twin.output[i]);
    }
  }
  Plan plan = Scan(scan.relation, ordinals, output);
  const Exprs added = to_exprs(Attributes(output.begin() + scan.output.size(), output.end()));
  // The columns that the copies read may be dropped on the way up.
  plan = extended(plan, copies);
  const Exprs passed = concatenated(added, to_exprs(to_attributes(copies)));
  for (size_t i = path.size() - 1; i-- > 0;) {
    const Plan& below = path[i + 1].node;
    if (const auto* project = path[i].node.as(Project)) {
      plan = Project(concatenated(project->columns, passed), plan);
    } else {
      plan = path[i].node.map_children(
          [&](const Plan& child) { return child == below ? plan : child; });
    }
  }
  return plan;
}

// `lookup` is a Scan under filters and projections, which now run on the rows of `rows`.
Plan merged(const Ref<JoinKind>& join, const Path& rows, const Path& lookup, Context& context) {
  const ScanNode& twin = *lookup.back().node.as(Scan);
  if (join->type == left) {
    // Without a match the columns are NULL, so they need their ids for that.
    const Copy copy = fresh_copy(lookup.back().node, context);
    Exprs tests = {join->condition};
    for (const ColumnStep& step : lookup) {
      if (const auto* filter = step.node.as(Filter)) tests.push_back(filter->condition);
    }
    if (tests.size() != lookup.size() || !all_harmless(tests)) return {};
    const Expr test = new_alias(substitute(conjunction(tests), copy.columns), "matches", context);
    Exprs columns = columns_of(join->left);
    for (const AttributeRef& column : twin.output) {
      const Exprs branch = {When(to_attribute(test), copy.columns.at(column->id))};
      columns.push_back(redefined(column, CaseWhen(branch, null_of(column->type))));
    }
    return Project(columns, extended(with_columns_of(*copy.plan.as(Scan), rows), {test}));
  }
  Plan plan = with_columns_of(twin, rows);
  for (const ColumnStep& step : lookup | std::views::reverse) {
    if (const auto* filter = step.node.as(Filter)) plan = Filter(filter->condition, plan);
    if (const auto* project = step.node.as(Project)) {
      plan = extended(plan, only(project->columns, [](const Expr& e) { return e.is(Alias); }));
    }
  }
  return Project(columns_of(join), Filter(join->condition, plan));
}

Plan without_lookup(const Ref<JoinKind>& join, const Plan& rows, const Plan& lookup,
                    Context& context) {
  if (lookup.is(Join) || !deterministic(join)) return {};
  for (const Expr& part : conjuncts(join->condition)) {
    const auto key = as_key(part, output_ids(rows), output_ids(lookup));
    if (!key || !key->first.is(Attribute) || !key->second.is(Attribute)) continue;
    const Path second = column_path(lookup, id_of(key->second));
    if (!second.back().node.is(Scan) ||
        std::ranges::any_of(second, [](const ColumnStep& step) { return step.node.is(Join); })) {
      return {};
    }
    const Path first = column_path(rows, id_of(key->first));
    if (lead_to_one_row(first, second)) return merged(join, first, second, context);
  }
  return {};
}

}  // namespace

// EliminateSelfJoins: a table that is joined to itself on a key is read once.
//   SELECT x.a, y.b FROM t x JOIN t y ON x.id = y.id   =>   SELECT a, b FROM t WHERE id = id
// On a column that repeats, a row also meets others.
GRAFT_RULE(EliminateSelfJoins) {
  GRAFT_CASE((join, l, r),
             join = Join(inner, l, r, _) | Join(semi, l, r, _) | Join(left, l, r, _)) {
    return without_lookup(join, l, r, context);
  };
  GRAFT_CASE((join, l, r), join = Join(inner, l, r, _), when(r.may_contain(Join))) {
    return without_lookup(join, r, l, context);
  };
}

}  // namespace graft::optimizer
