#pragma once

// Spark's mapping between Avro's types and SQL's.

#include <string>

#include "graft/algebra/data/type.h"
#include "graft/plugins/avro/schema.h"

namespace graft::avro {

DataType sql_type(const Type& type);
// Of a whole file, whose rows must be records.
DataType row_type(const Type& type);
// What holds the values of both, with structs' fields matched by name. `path` is for errors.
DataType merged(DataType a, DataType b, const std::string& path);

// Whether a union is a struct in SQL, with a field for each branch but null.
bool has_members(const Type& choice);
// The name of the field for that branch.
std::string member_name(const Type& choice, size_t branch);
// Whether a struct's fields are named as those of a union are.
bool holds_members(DataType type);

// The schema, as JSON, for rows with these columns.
std::string schema_for(const Schema& columns, const std::string& record_name,
                       const std::string& record_namespace);

}  // namespace graft::avro
