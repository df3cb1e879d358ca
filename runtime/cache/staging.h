#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/operator.h"
#include "graft/runtime/cache/dictionary.h"
#include "graft/runtime/cache/segment.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/query.h"

namespace graft::cache {

// Holds rows until all have come and each column's encoding can be chosen. Meanwhile each piece is
// packed by itself, so that the input is never held unpacked.
class Staging {
 public:
  // Rows that the table had come before those that are added, whichever are staged first.
  enum class Age : uint8_t { existing, added };

  Staging(const Schema& schema, Execution& execution)
      : schema_(schema), execution_(execution), locals_(execution) {}

  void add(const Task& task, Age age, const Batch& batch, Selection rows);
  size_t rows() const;
  // Once, and only if there are rows.
  std::shared_ptr<const Segment> finish();

 private:
  struct Piece {
    std::pair<Age, uint64_t> order;
    std::vector<Column> columns;
  };
  // Stages one worker's pieces of a column, or of a field.
  struct Stager {
    explicit Stager(DataType type);
    Column stage(const Column& column, Selection rows);
    void seal();

    std::unique_ptr<LocalDictionary> dictionary;  // for strings
    std::vector<Stager> fields;
  };
  struct Local {
    explicit Local(const Schema& schema);

    std::vector<Piece> pieces;
    std::vector<Stager> columns;
    size_t rows = 0;
  };

  const Schema& schema_;
  Execution& execution_;
  PerWorker<Local> locals_;
};

// The segments, and then the rows of a query.
Segments with_rows_of(QueryRun& query, const Schema& schema, Segments segments);

}  // namespace graft::cache
