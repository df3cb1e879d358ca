#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "graft/plugins/csv/records/splitter.h"

namespace graft::csv {

// The start of a file's text, or all of it.
struct Head {
  std::string_view text;
  bool is_whole;
};

struct SampledRecord {
  size_t start;
  RawCells raw;
  Split split;

  // How many cells are not blank.
  size_t filled() const;
};

// A file's first records, as one dialect reads them.
class Sample {
 public:
  Sample(Head head, const Dialect& dialect, size_t start, size_t most);

  // Without quotes, and without spaces around it. It is empty if the record has no such cell.
  std::string_view text(const SampledRecord& record, size_t column) const;

  std::vector<SampledRecord> records;
  size_t width = 0;    // the most common number of cells
  size_t regular = 0;  // how many records have it, and no flaw

 private:
  Splitter splitter_;
  mutable Arena texts_;
};

}  // namespace graft::csv
