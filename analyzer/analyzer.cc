// The analysis phase. ResolveBottomUp passes over the plan once, and asks the on-demand batches
// about each unresolved node when all below it are resolved. A plugin's GRAFT_RULE_TO(Name, Expr)
// or (Name, Plan) placed among them sees typed children; a rule before "Resolution" sees the plan
// as it was parsed, and one after it sees only the nodes of logical.h.

#include "graft/algebra/interfaces/expanded_function.h"
#include "graft/algebra/plans/contracts.h"
#include "graft/analyzer/parser/sql_parser.h"
#include "graft/analyzer/resolution/fragments.h"
#include "graft/analyzer/resolution/hints.h"
#include "graft/analyzer/resolution/windows.h"
#include "graft/analyzer/rules.h"
#include "graft/analyzer/user_types/user_types.h"

GRAFT_PLUGIN(module) {
  using namespace graft;
  using namespace graft::analyzer;

  module.provide("sql", parser::sql_parser());
  for (const char* name : expanded_function_names()) {
    module.provide(name, std::make_shared<ExpandedFunction>());
  }
  define_key_functions(module);
  module.phase(
      phases::analysis,
      {
          {"Resolution", Strategy::once, {ResolveBottomUp()}},
          {"Relations",
           Strategy::on_demand,
           {ResolveRelations(), ResolveCommonTables(), ResolveRecursions(), ResolveTableFunctions(),
            ResolveInlineTables(), ResolveTableAliases(), ResolveLateralViews(), ResolvePivots(),
            ResolveSamples(), ResolveHints(), ResolveFragments()}},
          {"Clauses",
           Strategy::on_demand,
           {ResolveFilters(), ResolveLimits(), ResolveJoins(), ResolveSelects(),
            ResolveSetOperations(), ResolvePipes()}},
          {"Names",
           Strategy::on_demand,
           {ExpandArguments(), ResolveLambdas(), RefuseStrayLambdas(), ResolveColumns(),
            ResolveFields(), ResolveSubqueries(), ResolveSessionFunctions(),
            ResolveDistribution()}},
          {"Functions",
           Strategy::on_demand,
           {ResolveNamedArguments(), ResolveCases(), ExpandConditionals(),
            ExpandOperatorFunctions(), ResolveGroupingFunctions(), ResolveWindows(),
            ResolveFunctions()}},
          {"Coercion",
           Strategy::on_demand,
           {CoerceArithmetic(), CoerceComparisons(), CoerceBooleans(), CoerceStrings(),
            CoerceBranches(), CoerceInSubqueries()}},
          {"Diagnosis", Strategy::on_demand, {ExplainTypeMismatches(), ExplainMisplacedSyntax()}},
          {"Clock", Strategy::once, {FixCurrentTime()}},
          {"Padding", Strategy::once, {PadComparisons()}},
          {"UserTypes", Strategy::once, {CheckUserTypes(), CompareByKeys()}},
          {"Checks", Strategy::once, {CheckWindows(), CheckRandomValues()}},
      });
  module.contract(phases::analysis, stays_resolved);
  module.contract(phases::analysis, no_dangling_columns);
}
