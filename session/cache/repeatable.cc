#include "graft/session/cache/repeatable.h"

#include <algorithm>
#include <array>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/common_tables.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/algebra/plans/extend.h"
#include "graft/algebra/plans/generate.h"
#include "graft/algebra/plans/take_over.h"

namespace graft::cache {
namespace {

bool ignores_order(const Ref<AggregateCallKind>& call) {
  constexpr std::array<std::string_view, 7> exact = {"sum", "avg",      "mean",   "min",
                                                     "max", "bool_and", "bool_or"};
  const std::string_view name = call->function.name;
  return name == "count" || name == "count_if" ||
         (std::ranges::find(exact, name) != exact.end() &&
          agreeing_means_identical(type_of(call)) &&
          std::ranges::all_of(call->arguments, agreeing_means_identical, type_of));
}

// Whether it gives the same bag of rows for the same bags, in whatever order they come.
bool repeats(const Plan& node) {
  if (const auto* grouped = node.as(Aggregate)) {
    return std::ranges::all_of(grouped->keys, agreeing_means_identical, type_of) &&
           std::ranges::all_of(grouped->aggregates, [](const Expr& value) {
             return std::ranges::all_of(collect(value, AggregateCall), ignores_order);
           });
  }
  return node.is(Scan) || node.is(Values) || node.is(Project) || node.is(Extend) ||
         node.is(Filter) || node.is(Generate) || node.is(Expand) || node.is(Union) ||
         node.is(Join) || node.is(MarkJoin) || node.is(Sort) || node.is(Shared);
}

bool works_row_by_row(const Physical& node) {
  return node.is(ProjectExec) || node.is(ExtendExec) || node.is(FilterExec) ||
         node.is(GenerateExec);
}

}  // namespace

Repeatable repeatability(const Plan& optimized, const Physical& physical) {
  const auto visit = [](const Tree& node) {
    return !Plan::holds(node) || repeats(Plan(node)) ? Next::descend : Next::stop;
  };
  // What a source takes over is out of sight, and so is its version.
  if (!walk(optimized, visit, KindSet::all(), Scope::enter_nested) ||
      contains(physical, TakeOverExec)) {
    return Repeatable::no;
  }
  Physical leaf = physical;
  while (works_row_by_row(leaf)) leaf = Physical(leaf.children<Physical>()[0]);
  // Another cache is partitioned anew when it is evicted.
  const auto* scan = leaf.as(ScanExec);
  return scan && !dynamic_cast<const CachedTable*>(scan->relation.relation.get())
             ? Repeatable::by_partition
             : Repeatable::as_a_whole;
}

}  // namespace graft::cache
