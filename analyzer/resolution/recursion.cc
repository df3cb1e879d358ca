// The definitions of WITH RECURSIVE that read themselves.

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/generate.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/relations.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

// A negative setting lifts the limit.
std::optional<uint64_t> limit_in(const char* setting, int64_t limit, Context& context) {
  const auto text = context.get<const Settings>().get(setting);
  if (text && !absl::SimpleAtoi(*text, &limit)) {
    throw Error("INVALID_CONF_VALUE.TYPE_MISMATCH",
                fmt::format("{} must be a whole number, not '{}'.", setting, *text));
  }
  return limit < 0 ? std::nullopt : std::optional<uint64_t>(limit);
}

bool reads(const Tree& tree, uint32_t id) {
  return std::ranges::any_of(collect(tree, WorkingTable, Scope::enter_nested),
                             [&](const auto& table) { return table->id == id; });
}

[[noreturn]] void refuse_place(std::string_view place, const Tree& where) {
  throw Error("INVALID_RECURSIVE_REFERENCE.PLACE",
              fmt::format("A recursive query cannot read itself {}.", place), where.origin());
}

// As in Spark, the step may do only what would give the same for all levels at once, but for
// DISTINCT, EXCEPT and LIMIT.
void check_places(const Plan& step, uint32_t id) {
  using enum JoinType;
  const auto visit = [&](const Tree& node) {
    if (!Plan::holds(node)) return Next::descend;
    if (const auto* join = node.as(Join)) {
      const bool keeps_left = join->type != right && join->type != full;
      const bool keeps_right = join->type == right || join->type == inner;
      if ((!keeps_left && reads(join->left, id)) || (!keeps_right && reads(join->right, id))) {
        refuse_place("on this side of an outer, semi or anti join", node);
      }
    } else if (const auto* groups = node.as(Aggregate)) {
      if (!groups->aggregates.empty() && reads(node, id)) refuse_place("in an aggregate", node);
    } else if (!node.is(Project) && !node.is(Filter) && !node.is(Union) && !node.is(Expand) &&
               !node.is(Generate) && !node.is(Limit) && !node.is(Recursion) &&
               !node.is(WorkingTable) && reads(node, id)) {
      refuse_place(fmt::format("under a {}", node.kind().name), node);
    }
    return Next::descend;
  };
  walk(step, visit, kind_of(WorkingTable).bit, Scope::enter_nested);
}

// Once resolved, a GROUP BY with no aggregate function looks like a DISTINCT.
void check_grouping(const Plan& written_step, const std::string& name) {
  const auto is_own = [&](const auto& use) {
    return use->name.size() == 1 && absl::EqualsIgnoreCase(use->name[0], name);
  };
  for (const auto& select : collect(written_step, Select, Scope::enter_nested)) {
    if (select->grouping.empty()) continue;
    if (std::ranges::any_of(collect(select->child, UnresolvedRelation), is_own)) {
      refuse_place("under a GROUP BY", select);
    }
  }
}

// The step's columns take the anchor's types, which the step has already been resolved against.
Plan fitted(const Plan& step, const Attributes& output, Context& context) {
  const Attributes& columns = output_of(step);
  if (columns.size() != output.size()) {
    throw Error("NUM_COLUMNS_MISMATCH",
                fmt::format("The first input of UNION has {} columns, and the last has {}.",
                            output.size(), columns.size()));
  }
  std::vector<DataType> types;
  for (size_t i = 0; i < output.size(); ++i) {
    types.push_back(output[i]->type);
    if (positional_common_type(types[i], columns[i]->type) == types[i]) continue;
    throw Error("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                fmt::format("The column `{}` starts as {}, which cannot hold the {} that the "
                            "recursion makes of it. Cast its first value.",
                            output[i]->name, to_sql(types[i]), to_sql(columns[i]->type)));
  }
  return cast_columns(step, types, context);
}

Attributes nullable_like(const Plan& plan, Context& context) {
  Attributes columns;
  for (const AttributeRef& column : output_of(plan)) {
    columns.push_back(new_attribute({column->name, column->type}, context));
  }
  return columns;
}

Plan resolve_recursion(const RecursiveUnionNode& node, Context& context) {
  auto& tables = context.get<Resolver>().common_tables;
  const std::string name = tables[node.table].name;
  const Plan anchor = resolve_query(SubqueryAlias({name}, node.columns, node.anchor), context);
  const uint32_t id = context.fresh_id();
  tables[node.table].plan = WorkingTable(id, nullable_like(anchor, context));
  const Plan step = resolve_query(node.step, context);
  tables[node.table].plan = Plan();

  if (!reads(step, id)) {
    const Plans inputs{named(anchor), named(step)};
    return node.distinct ? Plan(UnionDistinct(inputs)) : Plan(UnionAll(inputs));
  }
  if (node.distinct) {
    throw Error("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
                fmt::format("`{}` reads itself, so it needs UNION ALL in place of UNION.", name));
  }
  check_places(step, id);
  check_grouping(node.step, name);
  const Attributes output = nullable_like(anchor, context);
  return named(Recursion(id, output, anchor, fitted(step, output, context),
                         node.max_levels
                             ? node.max_levels
                             : limit_in("spark.sql.cteRecursionLevelLimit", 100, context),
                         limit_in("spark.sql.cteRecursionRowLimit", 1'000'000, context)));
}

}  // namespace

Plan under_limit(const Plan& input) {
  absl::flat_hash_set<const Node*> feeding;
  const auto visit = [&](const Tree& node) {
    if (node.is(Recursion)) feeding.insert(node.node());
    const bool streams = node.is(Project) || node.is(Filter) || node.is(Union) || node.is(Shared);
    return streams ? Next::descend : Next::skip_children;
  };
  walk(input, visit, kind_of(Recursion).bit);
  if (feeding.empty()) return input;
  return input.transform_down(GRAFT_CASES {
    GRAFT_CASE((recursion), recursion = Recursion.where(),
               when(feeding.contains(recursion.node()))) {
      return recursion.with(Recursion.max_rows = std::optional<uint64_t>());
    };
  });
}

// ResolveRecursions: a recursive WITH query becomes an anchor and a step with the same columns.
GRAFT_RULE_TO(ResolveRecursions, Plan, .mandatory = true) {
  GRAFT_CASE((node), node = RecursiveUnion.where()) { return resolve_recursion(*node, context); };
}

}  // namespace graft::analyzer
