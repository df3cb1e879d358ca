#pragma once

#include <string>

#include "graft/algebra/interfaces/options.h"

namespace graft::csv {

// UTF-8 never holds this byte.
inline constexpr char no_character = '\xFF';

// How text is cut into records and cells.
struct Dialect {
  std::string separator = ",";
  std::string line_end{};  // empty for any of LF, CRLF and CR
  char quote = '"';
  // Inside quotes, and only there, it makes the next quote or escape plain.
  char escape = '\\';
  char comment = no_character;
  bool doubles_quotes = true;  // inside quotes, two quotes are one
  bool quotes_span_lines = true;
  bool trim_leading = false;
  bool trim_trailing = false;
  // Where every cell is quoted, `""` is the only way to write NULL.
  bool empty_is_null = false;
  // As spreadsheets leave them: rows of nothing but separators, and empty cells after the last.
  bool has_margins = false;
};

// From Spark's options. `trims` is the default of those on white space.
Dialect parse_dialect(const Options& options, bool trims = false);

}  // namespace graft::csv
