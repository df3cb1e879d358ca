#pragma once

#include <memory>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/query.h"

namespace graft {

// Rows held in memory, for CACHE TABLE and CREATE TABLE: narrow, dictionary-coded, with statistics,
// and scanned without being unpacked. Immutable, so a running query never sees an INSERT.
class MemoryTable : public Relation {
 public:
  static std::shared_ptr<const MemoryTable> empty(Schema schema);

  // A table with these rows and then those of a query with the same column types.
  virtual std::shared_ptr<const MemoryTable> append(QueryRun& query) const = 0;
};

}  // namespace graft
