#pragma once

#include <vector>

#include "graft/session/arrow/import_column.h"

namespace graft::c_data {

// The rows that one thread scans at a go: a part of a large batch, or several small ones.
using Partition = std::vector<Piece>;

// Cuts a stream into partitions. For one thread at a time.
class StreamReader {
 public:
  // Reads the schema.
  explicit StreamReader(Owned<ArrowArrayStream> stream);

  // Never changes, so any thread may read it.
  const ArrowField& root() const { return root_; }
  bool has_ended() const { return ended_; }
  // May be empty, even before the end.
  Partition next();

 private:
  void fetch();
  void check(int error_number);

  Owned<ArrowArrayStream> stream_;
  ArrowField root_;
  Piece rest_;
  bool ended_ = false;
};

}  // namespace graft::c_data
