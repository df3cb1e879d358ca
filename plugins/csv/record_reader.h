#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/plugins/csv/text_file.h"

namespace graft::csv {

struct Dialect {
  char separator = ',';
  char quote = '"';
  // Inside quotes, and only there, it makes the next quote or escape plain. In a file, a doubled
  // quote always is.
  char escape = '"';
  char comment = 0;
  bool trim_leading = false;
  bool trim_trailing = false;
  // Rows of nothing but separators and spaces, which spreadsheets leave, are not data.
  bool skip_blank_records = false;
};

using Cells = std::vector<std::string_view>;

// Splits text into records and cells. A line may end with LF, CRLF or CR; empty lines are skipped.
class RecordReader {
 public:
  // `begin` is the start of a record.
  RecordReader(const TextFile& file, const Dialect& dialect, size_t begin = 0);
  // For split() alone.
  explicit RecordReader(const Dialect& dialect);

  // Takes all of a text as one record, and refuses nothing: a cell with a stray quote is kept as it
  // is written. An empty cell has a null data(), unless it is in quotes.
  void split(std::string_view record, Cells& cells);

  // False at the end. The cells last until the next call.
  bool next(Cells& cells);
  // Where the last record began, and where it ended.
  size_t record_start() const { return record_start_; }
  size_t position() const { return at_; }

 private:
  void read_record(Cells& cells);
  std::string_view read_plain();
  std::string_view read_quoted();
  void skip_spaces();

  const TextFile* file_ = nullptr;
  std::string_view text_;
  Dialect dialect_;
  std::array<bool, 256> ends_cell_{};
  size_t at_;
  size_t record_start_ = 0;
  Arena unescaped_;
};

}  // namespace graft::csv
