#pragma once

// Finds where cells end, 64 bytes at a time, in text whose quotes are all as RFC 4180 has them.

#include <cstddef>
#include <cstdint>

#include "graft/plugins/csv/records/dialect.h"

namespace graft::csv {

struct Structure {
  // Set by the caller. Each has room for an entry for every byte, and 80 more.
  uint32_t* ends;   // of cells: the offsets of separators and line ends
  uint32_t* lines;  // which of `ends` are line ends. CRLF is two.

  size_t end_count = 0;
  size_t line_count = 0;
  bool has_doubled_quotes = false;
  // It stopped at something that needs the Splitter, such as an escape or a quote inside a cell.
  bool is_cut_short = false;
};

// Whether separators and line ends are single bytes.
inline bool has_simple_structure(const Dialect& dialect) {
  return dialect.separator.size() == 1 && dialect.line_end.size() <= 1;
}

// A record starts at `begin`. The text is padded.
void find_structure(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                    Structure& found);

}  // namespace graft::csv
