#pragma once

// Scans and whole plans as SELECT statements.

#include "graft/plugins/jdbc/table.h"

namespace graft::jdbc {

// Queries that together give some columns' rows.
struct Reading {
  std::vector<Query> queries;
  Schema schema;
  std::vector<bool> retyped;  // as in Table
};

FilterSupport support_for(const Expr& filter, const Table& table);
// A query for each of the table's ranges.
Reading translate_scan(const Table& table, const Ordinals& columns, const Exprs& filters);
// One query, if all of the plan's tables are in the database of `first` and that gives Spark's
// answer to all of it.
std::optional<Reading> translate_plan(const Plan& plan, const Table& first);

}  // namespace graft::jdbc
