#pragma once

// FROM clauses of very many tables. Join by join, each would copy the names and the columns of all
// the tables before it.

#include "graft/analyzer/resolution/names.h"

namespace graft::analyzer {

// Whether this is the last of a long run of inner and left joins, none of them resolved yet.
bool ends_long_join_chain(const Plan& plan);

Plan resolve_join_chain(const Plan& last, Context& context);

// Where a USING column is. As in Spark, it is the first of several with that name.
size_t key_position(const Names& side, const std::string& name, std::string_view which);

}  // namespace graft::analyzer
