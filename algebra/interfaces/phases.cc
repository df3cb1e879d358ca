#include "graft/algebra/interfaces/phases.h"

#include "graft/rules/registry.h"
#include "graft/trees/error.h"

namespace graft {

Plan analyze_sql(std::string_view query, Context& context) {
  const auto& registry = context.get<const Registry>();
  const auto parser = registry.find<Parser>("sql");
  if (!parser) throw Error("MODULE_NOT_FOUND", "No module provides the SQL parser.");
  const Statement statement = parser->statement(query, context);
  const auto* parsed = statement.as(Query);
  if (!parsed) throw Error("PARSE_SYNTAX_ERROR", "The text to analyze is not a query.");
  return Plan(registry.require_phase(phases::analysis)->run(parsed->plan, context));
}

}  // namespace graft
