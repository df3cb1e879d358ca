#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/interfaces/options.h"
#include "graft/trees/field.h"

namespace graft {

// What a write does where there is data already.
GRAFT_ENUM(SaveMode, error_if_exists, append, overwrite, ignore);

struct WriteRequest {
  Options options;
  Schema schema;  // of the batches. Its names differ, in any letter case.
  SaveMode mode = SaveMode::error_if_exists;
  // Some of the schema's columns, spelt as it spells them.
  std::vector<std::string> partition_by{};
  // These two narrow an overwrite. With `fixed_partition`, it replaces only the partitions with
  // these values for the first of `partition_by`; if `dynamic`, only those that get rows.
  std::vector<Value> fixed_partition{};
  bool dynamic = false;
  // The rows are for a table that exists, as in INSERT: an overwrite replaces its rows and keeps
  // its definition.
  bool into_table = false;
  // How many threads will write at once.
  size_t parts = 1;
};

// One write, all or nothing: until commit() returns, readers see the old data whole, and a writer
// that is destroyed or killed before that changes nothing.
class Writer {
 public:
  virtual ~Writer() = default;
  // Threads call it at once, for different parts below `WriteRequest::parts`. The rows of a sorted
  // query come in order: all of part 0's before part 1's. Columns have any encoding, and may be
  // kept.
  virtual void write(size_t part, const Batch& batch) = 0;
  virtual void commit() = 0;
};

}  // namespace graft
