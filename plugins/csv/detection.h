#pragma once

// Works out how a file is laid out, from its first records.

#include <cstddef>

#include "graft/plugins/csv/record_reader.h"

namespace graft::csv {

// The separator that cuts the most records into the same number of cells, and the quoting and
// padding that go with it.
Dialect detect_dialect(const TextFile& file);

// Where the table starts, past a title or notes above its header.
size_t detect_start(const TextFile& file, const Dialect& dialect);

// The record at `start` is a header unless it is like those below it.
bool detect_header(const TextFile& file, const Dialect& dialect, size_t start);

// Each throws if the record at `start` looks like a spreadsheet's furniture: units below the
// header, or totals at the end. It may be data all the same, so it is neither read nor dropped.
void refuse_units_row(const TextFile& file, const Dialect& dialect, size_t start);
void refuse_total_row(const TextFile& file, const Dialect& dialect, size_t start);

}  // namespace graft::csv
