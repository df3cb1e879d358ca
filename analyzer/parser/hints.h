#pragma once

// `SELECT /*+ BROADCAST(t) */`. As in Spark, a hint with an unknown name is passed over, and so is
// a name that no table of that FROM clause has.

#include <vector>

#include "graft/algebra/plans/hints.h"
#include "graft/algebra/plans/unresolved.h"
#include "graft/analyzer/parser/tokens.h"

namespace graft::parser {

class Hints {
 public:
  // Takes SELECT, and the hints after it.
  explicit Hints(Tokens& in);

  // A FROM clause, with the hints on the tables that they name.
  Plan on_tables(Plan source) const;
  // The result of a Select or a PipeSelect with these columns, with the hints that concern it all.
  Plan on_result(Plan select, const Exprs& columns) const;

 private:
  std::vector<Hint> hints_;
  const Context* context_;
  uint32_t position_;  // keeps one query's LEADING apart from another's
};

// DISTINCT or ALL, which follow the hints. Says whether it was DISTINCT.
bool select_quantifier(Tokens& in);

// Gives an ORDER BY to the Select under a query's hints, which no longer decide its partitions.
// Absent if there is no such Select.
Plan ordered_under_hints(const Plan& query, const Exprs& order);

}  // namespace graft::parser
