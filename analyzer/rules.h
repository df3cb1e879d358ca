#pragma once

// The rules of the analysis phase. analyzer.cc puts them in order.

#include "graft/rules/rule.h"

namespace graft::analyzer {

// resolution/
Rule ResolveBottomUp();
Rule ResolveRelations();
Rule ResolveCommonTables();
Rule ResolveTableFunctions();
Rule ResolveInlineTables();
Rule ResolveTableAliases();
Rule ResolveFilters();
Rule ResolveLimits();
Rule ResolveJoins();
Rule ResolveSelects();
Rule ResolveSetOperations();
Rule ExpandArguments();
Rule ResolveLambdas();
Rule RefuseStrayLambdas();
Rule ResolveColumns();
Rule ResolveFields();
Rule ResolveSubqueries();
Rule ResolveCases();
Rule ExpandConditionals();
Rule ExpandOperatorFunctions();
Rule ResolveGroupingFunctions();
Rule ResolveFunctions();
Rule FixCurrentTime();

// coercion/
Rule CoerceArithmetic();
Rule CoerceComparisons();
Rule CoerceBooleans();
Rule CoerceStrings();
Rule CoerceBranches();
Rule CoerceInSubqueries();

// checks/
Rule ExplainTypeMismatches();
Rule ExplainMisplacedSyntax();
Rule CheckRandomValues();

}  // namespace graft::analyzer
