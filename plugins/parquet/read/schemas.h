#pragma once

// How the columns of files meet each other's, and those of a table.

#include <string_view>
#include <vector>

#include "graft/plugins/parquet/read/footer.h"

namespace graft::parquet_source {

// Adds a file's columns and fields to those of others, and widens their types. Unless `may_add`,
// throws if there are others' that it lacks, or the reverse.
void merge_schema(const Footer& footer, std::string_view path, bool may_add, Schema& merged);

// Where a file has the values of a table's column, or of a part of one.
struct Binding {
  DataType type;              // the table's
  const StoredField* stored;  // null if the file has none, so that all are NULL
  std::vector<Binding> parts{};
};

// By name. Throws if a value could change on its way to the table's type.
std::vector<Binding> bind_schema(const Schema& wanted, const Footer& footer, std::string_view path);

}  // namespace graft::parquet_source
