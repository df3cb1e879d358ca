#pragma once

// What Parquet's own types cannot say, kept in a file's metadata: intervals, under Spark's key, and
// the names of user-defined types, under one that Spark ignores.

#include <arrow/util/key_value_metadata.h>

#include <memory>

#include "graft/algebra/data/type.h"

namespace graft::parquet_source {

std::shared_ptr<const arrow::KeyValueMetadata> type_notes(const Schema& schema);

// Refines the types of a file's columns. A note that does not fit is ignored, as programs copy the
// metadata of a file whose columns they change.
void add_type_notes(const arrow::KeyValueMetadata& metadata, Schema& columns);

}  // namespace graft::parquet_source
