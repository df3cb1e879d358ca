#pragma once

// What the parser gives. The plans inside are not analyzed. catalog_statements.h has more.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/catalog.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/algebra/plans/plan.h"
#include "graft/trees/node.h"

namespace graft {

GRAFT_TREE(Statement);

GRAFT_NODE(Query, Statement, (Plan, plan));

// The default, IF NOT EXISTS, and OR REPLACE.
GRAFT_ENUM(IfExists, fail, keep, replace);

// A list of column names after the view's name is part of `query`.
GRAFT_NODE(CreateView, Statement, (TableName, name), (Plan, query), (bool, temporary),
           (IfExists, if_exists));

// CREATE TEMPORARY VIEW or CREATE TABLE with `USING source OPTIONS (path ...)`: it reads the data
// where it is. `schema` may be empty.
GRAFT_NODE(CreateSourceView, Statement, (TableName, name), (Schema, schema), (std::string, source),
           (Options, options), (bool, temporary), (IfExists, if_exists));

GRAFT_NODE(Drop, Statement, (TableName, name), (bool, view), (bool, if_exists));

// `query` is absent unless it is CACHE TABLE name AS query.
GRAFT_NODE(CacheTable, Statement, (TableName, name), (Maybe<Plan>, query));
GRAFT_NODE(UncacheTable, Statement, (TableName, name), (bool, if_exists));

// Without a value it shows the setting; with an empty key, all of them.
GRAFT_NODE(SetSetting, Statement, (std::string, key), (std::optional<std::string>, value));
// An empty key means all of them.
GRAFT_NODE(ResetSetting, Statement, (std::string, key));

GRAFT_ENUM(ExplainMode, simple, extended, codegen);
GRAFT_NODE(Explain, Statement, (ExplainMode, mode), (Plan, query));

}  // namespace graft
