// The clauses that drop rows and keep the columns.

#include "graft/algebra/interfaces/phases.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/relations.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

uint64_t row_count(std::string_view clause, const Expr& written, Context& context) {
  const Expr count = resolve_alone(written, context);
  const auto invalid = [&](std::string_view subclass, std::string_view fault) {
    return Error(
        fmt::format("INVALID_LIMIT_LIKE_EXPRESSION.{}", subclass),
        fmt::format("{} takes a number of rows, and {} is {}.", clause, quoted(count), fault),
        written.origin());
  };
  if (!foldable(count)) throw invalid("IS_UNFOLDABLE", "no constant");
  if (!type_of(count).is_integral()) throw invalid("DATA_TYPE", to_sql(type_of(count)));
  const auto* literal = count.as(Literal);
  const Value value =
      literal ? literal->value : context.get<const Evaluator>().evaluate(count, context);
  if (value.is_null()) throw invalid("IS_NULL", "NULL");
  if (value.integer() < 0) throw invalid("IS_NEGATIVE", "negative");
  return value.integer();
}

}  // namespace

// ResolveFilters: resolves the condition of a WHERE against its input.
GRAFT_RULE_TO(ResolveFilters, Plan, .mandatory = true) {
  GRAFT_CASE((written, input), Filter(written, input = Named.where())) {
    Expr condition = resolve_condition(written, scope_of(Clause::where, input), context);
    const Plan rows = draw_once(std::array{&condition}, input->plan);
    Plan filter = checked(Filter(condition, rows), context);
    if (rows != input->plan) filter = Project(to_exprs(output_of(input->plan)), filter);
    return Named(input->names, std::move(filter));
  };
}

// ResolveLimits: evaluates the numbers of LIMIT and OFFSET.
GRAFT_RULE_TO(ResolveLimits, Plan, .mandatory = true) {
  GRAFT_CASE((count, offset, names, plan), UnresolvedLimit(count, offset, Named(names, plan))) {
    std::optional<uint64_t> most;
    if (count) most = row_count("LIMIT", count, context);
    const Plan rows = count || !offset ? under_limit(plan) : plan;
    if (!count && !offset) return Named(names, rows);
    return Named(names, Limit(most, offset ? row_count("OFFSET", offset, context) : 0, rows));
  };
}

}  // namespace graft::analyzer
