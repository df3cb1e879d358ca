#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "graft/plugins/csv/records/record_reader.h"
#include "graft/plugins/csv/values/spelling.h"

namespace graft::csv {

// The spellings that fit all of a column's cells so far. It is stricter than CAST, since nobody
// named the type: `007` is no number, and `2024` no date.
class SpellingGuess {
 public:
  // Only plain notation counts, unless it `is_loose`. `point` is the decimal separator, or 0.
  SpellingGuess(bool is_loose, char point);

  // `cell` is as Splitter::text_of() gives it.
  void see(std::string_view cell, const CellReader& reader);
  void see(RecordReader& records, size_t column, const CellReader& reader);
  void merge(const SpellingGuess& other);

  bool saw_any() const { return saw_any_; }
  bool is_text() const { return possible_ == 0; }
  // The decimal separator that the column proves, or 0.
  char proven_point() const;
  // A string, if the cells can be read in two ways. `point` settles that for numbers, unless it is
  // 0.
  Spelling best(char point) const;

 private:
  template <class Quick, class Skips>
  void see_all(RecordReader& records, Cells cells, const CellReader& reader, Quick quick,
               Skips skips);
  template <char Point>
  void see_numbers(RecordReader& records, Cells cells, const CellReader& reader);
  uint32_t number_spellings(std::string_view cell, const CellReader& reader);
  uint32_t time_spellings(std::string_view cell, const CellReader& reader) const;

  uint32_t possible_;
  uint8_t marks_ = 0;  // of any number
  bool saw_any_ = false;
};

// For the columns of a table, which share a decimal separator. `separator` is the one between
// cells.
std::vector<Spelling> best_spellings(std::span<const SpellingGuess> guesses,
                                     std::string_view separator);

}  // namespace graft::csv
