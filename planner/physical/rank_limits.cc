// Tells a window of the ranks that the operators above it will throw away.

#include "graft/planner/physical/rank_limits.h"
#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/plans/rank_limit.h"
#include "graft/algebra/plans/window.h"
#include "graft/rules/first_value.h"

namespace graft::planner {
namespace {

struct WantedRanks {
  std::optional<ColumnId> column;  // absent for the row numbers, computed or not
  uint64_t count;
};
using MaybeRanks = std::optional<WantedRanks>;

MaybeRanks up_to(ColumnId column, const Value& last, int64_t minus = 0) {
  if (last.is_null() || !last.type().is_integral() || last.integer() <= minus) return {};
  return WantedRanks{column, static_cast<uint64_t>(last.integer() - minus)};
}

GRAFT_RULE_TO(RanksThatPass, MaybeRanks) {
  GRAFT_CASE((column, last), LessThanOrEqual(column = Attribute.where(), Literal(last)) |
                                 GreaterThanOrEqual(Literal(last), column = Attribute.where()) |
                                 commutes(EqualTo(column = Attribute.where(), Literal(last)))) {
    return up_to(column->id, last);
  };
  GRAFT_CASE((column, next), LessThan(column = Attribute.where(), Literal(next)) |
                                 GreaterThan(Literal(next), column = Attribute.where())) {
    return up_to(column->id, next, 1);
  };
}

std::optional<Ranking> ranking_of(const Expr& named) {
  const std::string& name = without_alias(named).as(WindowCall)->function.name;
  if (name == "row_number") return Ranking::row_number;
  if (name == "rank") return Ranking::rank;
  if (name == "dense_rank") return Ranking::dense_rank;
  return std::nullopt;
}

// Whether a call's value for a row depends on no later row.
bool looks_only_back(const Expr& named) {
  const WindowCallNode& call = *named.as(Alias)->child.as(WindowCall);
  if (ranking_of(named)) return true;
  const auto* end = call.unit == FrameUnit::rows && call.end ? call.end.as(Literal) : nullptr;
  return dynamic_cast<const AggregateFunction*>(call.function.definition.get()) && end &&
         end->value.integer() <= 0;
}

Physical limited(const Ref<WindowExecKind>& window, const WantedRanks& wanted) {
  std::optional<Ranking> ranking =
      wanted.column ? std::nullopt : std::optional(Ranking::row_number);
  for (const Expr& call : window->calls) {
    if (call.as(Alias)->id == wanted.column) ranking = ranking_of(call);
  }
  if (!ranking || wanted.count == 0 || window->order.empty() || window->child.is(RankLimitExec) ||
      !std::ranges::all_of(window->calls, looks_only_back) ||
      !deterministic(Tuple(window.children<Expr>()))) {
    return {};
  }
  return window.with(WindowExec.child = RankLimitExec(window->partition, window->order, *ranking,
                                                      wanted.count, window->child));
}

// `plan` is a window, or a projection of one. Absent if it is not, or it needs all of its rows.
Physical limited(const Physical& plan, WantedRanks wanted) {
  if (plan.is(WindowExec)) return limited(Ref<WindowExecKind>(plan), wanted);
  const auto* project = plan.as(ProjectExec);
  if (!project || !project->child.is(WindowExec) || !deterministic(Tuple(project->columns)))
    return {};
  for (const Expr& column : project->columns) {
    const auto* alias = column.as(Alias);
    if (alias && alias->id == wanted.column && alias->child.is(Attribute)) {
      wanted.column = alias->child.as(Attribute)->id;
    }
  }
  const Physical window = limited(Ref<WindowExecKind>(project->child), wanted);
  return window ? ProjectExec(project->columns, window) : window;
}

}  // namespace

// LimitWindowRanks: where only the first ranks of each partition are wanted, the rows that cannot
// have one are dropped before the window sorts them.
//   FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY v) r FROM t) WHERE r <= 3
//     =>   the same, over about the three least v of each k
// Not beside `count(*) OVER (PARTITION BY k ORDER BY v)` or `lead(v)`, which see later rows.
GRAFT_RULE(LimitWindowRanks) {
  GRAFT_CASE((condition, child), FilterExec(condition, child),
             when(child.may_contain(WindowExec) && deterministic(condition))) {
    static const Rule ranks_that_pass = RanksThatPass();
    for (const Expr& test : conjuncts(condition)) {
      const auto wanted = first_value<MaybeRanks>(ranks_that_pass, test, context);
      if (const Physical fewer = wanted ? limited(child, *wanted) : Physical())
        return FilterExec(condition, fewer);
    }
    return {};
  };
  GRAFT_CASE((count, offset, child), LimitExec(count, offset, child),
             when(count && *count + offset >= offset && child.may_contain(WindowExec))) {
    const Physical fewer = limited(child, {std::nullopt, count.value_or(0) + offset});
    return fewer ? LimitExec(count, offset, fewer) : fewer;
  };
  GRAFT_CASE((order, limit, child), SortExec(order, limit, child),
             when(limit && !order.empty() && child.may_contain(WindowExec))) {
    const SortOrderNode& first = *order[0].as(SortOrder);
    if (!first.ascending || !first.child.is(Attribute) || !deterministic(Tuple(order))) return {};
    const Physical fewer = limited(child, {first.child.as(Attribute)->id, limit.value_or(0)});
    return fewer ? SortExec(order, limit, fewer) : fewer;
  };
}

}  // namespace graft::planner
