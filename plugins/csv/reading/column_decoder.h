#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/plugins/csv/records/record_reader.h"
#include "graft/plugins/csv/values/spelling.h"

namespace graft::csv {

// Builds a column from one cell of each record.
class ColumnDecoder {
 public:
  ColumnDecoder(size_t cell, Spelling spelling, const CellReader& reader);

  void start(size_t capacity);
  // A cell that does not fit becomes NULL, and its row in `records` is added to `misfits`.
  void append(RecordReader& records, std::vector<uint32_t>& misfits);
  Column finish();

 private:
  template <class T, class Quick>
  void append_values(RecordReader& records, std::vector<uint32_t>& misfits, Quick quick);
  template <class T, class Quick, class First>
  void append_values(RecordReader& records, std::vector<uint32_t>& misfits, Quick quick,
                     First first);
  template <class T, class Convert>
  void append_numbers(RecordReader& records, std::vector<uint32_t>& misfits, Convert convert);
  template <class T>
  void append_numbers(RecordReader& records, std::vector<uint32_t>& misfits);
  void append_times(RecordReader& records, std::vector<uint32_t>& misfits);
  void append_strings(RecordReader& records);
  void set_null(size_t row);

  size_t cell_;
  Spelling spelling_;
  const CellReader* reader_;
  std::shared_ptr<ColumnData> column_;  // whose size is the capacity, until it is finished
  void* slots_ = nullptr;
  uint8_t* nulls_ = nullptr;
  size_t size_ = 0;
  Arena strings_;
};

}  // namespace graft::csv
