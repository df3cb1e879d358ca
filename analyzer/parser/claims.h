#pragma once

// The syntax that plugins add. Where no claim fits, these take no token.

#include <vector>

#include "graft/analyzer/parser/tokens.h"
#include "graft/rules/registry.h"

namespace graft::parser {

// The longest first.
std::vector<Claim> claims_in(const Registry& registry);

// Absent if no claim fits.
Statement claimed_statement(Tokens& in);
Expr claimed_expression(Tokens& in);

// The plan, under each of the clauses that follow it.
Plan with_relation_clauses(Tokens& in, Plan relation);
Plan with_query_clauses(Tokens& in, Plan query);
bool at_query_clause(const Tokens& in, size_t ahead = 0);

}  // namespace graft::parser
