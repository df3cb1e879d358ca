#pragma once

// More statements (see statement.h): those on tables, databases and variables.

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/plans/statement.h"
#include "graft/algebra/plans/unresolved.h"

namespace graft {

// A SELECT without FROM.
inline Plan select_values(Exprs values) {
  return Select(false, std::move(values), {}, Expr(), {}, Values({}, {Tuple(Exprs())}));
}

// A column of a table. `length` is the n of VARCHAR(n) or, if `padded`, of CHAR(n).
GRAFT_NODE(ColumnDefinition, Expr, (std::string, name), (DataType, type), (bool, nullable),
           (std::optional<uint32_t>, length), (bool, padded), (Maybe<Expr>, default_value),
           (std::string, default_text), (std::optional<std::string>, comment));
inline Expr plain_column(const Field& field) {
  return ColumnDefinition(field.name, field.type, field.nullable, std::nullopt, false, Expr(), "",
                          std::nullopt);
}

// With ColumnDefinitions, or else AS `query`, or else with the columns that the source finds.
// `partitioning` names some of the columns. An empty `source` is spark.sql.sources.default. The
// table is external if the source stores no files, or `options` has a path.
GRAFT_NODE(CreateTable, Statement, (TableName, name), (Exprs, columns), (ColumnNames, partitioning),
           (Maybe<Plan>, query), (IfExists, if_exists), (std::string, source), (Options, options),
           (std::string, comment));
// An empty `source` is the model's.
GRAFT_NODE(CreateTableLike, Statement, (TableName, name), (TableName, model), (IfExists, if_exists),
           (std::string, source), (Options, options));
GRAFT_NODE(AddColumns, Statement, (TableName, name), (Exprs, columns));

// The query of a CreateView or an AlterView, with the SQL that it and its list of columns came
// from.
GRAFT_NODE(WrittenView, Plan, (Plan, query), (std::string, columns_text), (std::string, query_text),
           (std::string, comment));
inline GRAFT_BEHAVIOUR(WrittenView) { facts.resolved = false; }
GRAFT_NODE(AlterView, Statement, (TableName, name), (Plan, query));
GRAFT_NODE(Rename, Statement, (TableName, name), (TableName, new_name), (bool, view));

// The query's columns go to `columns`, or to those of their names, or else to all in order.
// `partition` holds an UnresolvedAlias for each `p = value`, and an UnresolvedColumn for a bare
// `p`.
GRAFT_NODE(Insert, Statement, (TableName, name), (Exprs, partition), (ColumnNames, columns),
           (bool, by_name), (Plan, query), (bool, overwrite));
GRAFT_NODE(Truncate, Statement, (TableName, name), (Exprs, partition));
// INSERT OVERWRITE DIRECTORY. `options` has the path.
GRAFT_NODE(WriteFolder, Statement, (std::string, source), (Options, options), (Plan, query));

GRAFT_NODE(ClearCache, Statement);
GRAFT_NODE(RefreshTable, Statement, (TableName, name));
GRAFT_NODE(RefreshPath, Statement, (std::string, path));

GRAFT_NODE(CreateDatabase, Statement, (TableName, name), (std::string, comment),
           (IfExists, if_exists));
GRAFT_NODE(DropDatabase, Statement, (TableName, name), (bool, if_exists), (bool, cascade));
GRAFT_NODE(UseDatabase, Statement, (TableName, name));

// `within` is a database or a table, or empty. In `pattern`, `*` is any text and `|` is "or".
GRAFT_ENUM(Listing, catalogs, databases, current_database, tables, views, columns, partitions,
           functions, user_functions);
GRAFT_NODE(ShowList, Statement, (Listing, listing), (TableName, within), (std::string, pattern));

// With a `column`, only that.
GRAFT_NODE(DescribeTable, Statement, (TableName, name), (NameParts, column), (bool, extended));
GRAFT_NODE(ShowCreateTable, Statement, (TableName, name));
GRAFT_NODE(DescribeQuery, Statement, (Plan, query));
GRAFT_NODE(DescribeDatabase, Statement, (TableName, name));
GRAFT_NODE(DescribeFunction, Statement, (std::string, name));

// `value` has the variables' type.
GRAFT_NODE(DeclareVariables, Statement, (std::vector<NameParts>, names), (Expr, value),
           (bool, replace));
// From the one row of `query`, if it has any.
GRAFT_NODE(SetVariables, Statement, (std::vector<NameParts>, names), (Plan, query));
GRAFT_NODE(DropVariable, Statement, (NameParts, name), (bool, if_exists));
// `arguments` may be UnresolvedAliases.
GRAFT_NODE(ExecuteImmediate, Statement, (Expr, text), (std::vector<NameParts>, into),
           (Exprs, arguments));

}  // namespace graft
