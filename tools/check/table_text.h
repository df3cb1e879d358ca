#pragma once

// A trial's tables as SQL.

#include <string>
#include <vector>

#include "graft/tools/check/trial.h"

namespace graft::check {

// A literal that has the value's type even if it is NULL.
std::string typed_text(const Value& value);

// What creates and fills a table, and then what reads its columns in a FROM clause.
std::vector<std::string> statements_for(const Table& table);
std::string name_of(const Table& table);

// The same rows with no table. There is at least one.
std::string values_of(const Table& table);

}  // namespace graft::check
