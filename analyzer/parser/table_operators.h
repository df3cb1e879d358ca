#pragma once

// The clauses that reshape a table. Each gives `input` itself if it does not come next.

#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {

// Digits that the grammar asks for, as in `BUCKET 1`.
int64_t whole_number(Tokens& in);

bool at_table_operator(const Tokens& in);
Plan with_sample(Tokens& in, Plan input);
// One PIVOT, or one UNPIVOT without its alias.
Plan with_pivot(Tokens& in, Plan input);
// The same with that alias, from relations.cc.
Plan pivoted(Tokens& in, Plan input);
Plan with_lateral_views(Tokens& in, Plan input);

}  // namespace graft::parser
