#pragma once

// The rules of the analysis phase. analyzer.cc puts them in order.

#include <span>

#include "graft/rules/rule.h"

namespace graft::analyzer {

// resolution/
Rule ResolveBottomUp();
Rule ResolveRelations();
Rule ResolveCommonTables();
Rule ResolveRecursions();
Rule ResolveLateralViews();
Rule ResolvePivots();
Rule ResolveSamples();
Rule ResolveNamedArguments();
Rule ResolveTableFunctions();
Rule ResolveInlineTables();
Rule ResolveTableAliases();
Rule ResolveFilters();
Rule ResolveLimits();
Rule ResolveJoins();
Rule ResolveSelects();
Rule ResolveSetOperations();
Rule ResolvePipes();
Rule ResolveDistribution();
Rule ExpandArguments();
Rule ResolveLambdas();
Rule RefuseStrayLambdas();
Rule ResolveColumns();
Rule ResolveFields();
Rule ResolveSubqueries();
Rule ResolveCases();
Rule ExpandConditionals();
Rule ExpandOperatorFunctions();
Rule ResolveSessionFunctions();
Rule ResolveGroupingFunctions();
Rule ResolveFunctions();
Rule FixCurrentTime();

// The functions that those rules expand, and so are in no registry.
std::span<const char* const> expanded_function_names();

// coercion/
Rule CoerceArithmetic();
Rule CoerceComparisons();
Rule CoerceBooleans();
Rule CoerceStrings();
Rule CoerceBranches();
Rule CoerceInSubqueries();
Rule PadComparisons();

// checks/
Rule ExplainTypeMismatches();
Rule ExplainMisplacedSyntax();
Rule CheckRandomValues();

}  // namespace graft::analyzer
