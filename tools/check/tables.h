#pragma once

// The small, hostile tables that a generated query reads.

#include <cstddef>
#include <vector>

#include "graft/tools/check/expressions.h"
#include "graft/tools/check/trial.h"

namespace graft::check {

inline constexpr size_t table_count = 3;

// Empty tables, each with columns of the types that the query reads.
std::vector<Table> tables_for(const Term& query, Expressions& expressions, Random& random);

// Replaces the rows. Cells are often the query's constants or next to them, where comparisons turn.
void fill_tables(Trial& trial, Expressions& expressions, Random& random);

}  // namespace graft::check
