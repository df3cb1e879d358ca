#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "graft/algebra/data/value.h"

namespace graft::csv {

// A way to write the values of one type. Where several fit a column, the first is taken.
enum class Spelling : uint8_t {
  boolean,
  integer,
  bigint,
  huge_integer,
  number,            // 1234.5
  grouped_integer,   // 1,234
  grouped_number,    // 1,234.5
  comma_integer,     // 1.234 or 1 234
  comma_number,      // 1234,5 or 1.234,5
  date,              // the year first, or the month by name
  day_first_date,    // 31/01/2024
  month_first_date,  // 01/31/2024
  timestamp,
  day_first_timestamp,
  month_first_timestamp,
  text,
};

DataType type_spelt(Spelling spelling);
// Stricter than CAST, since nobody named the type: `007` is no number, and `2024` no date.
std::optional<Value> read_spelt(std::string_view cell, Spelling spelling, absl::TimeZone zone);
// A short cut for the numbers and dates that programs write: sets `slot` to what read_spelt() would
// give, or else returns false, which says nothing about the cell.
bool read_plainly(std::string_view cell, Spelling spelling, int64_t* slot);

// The spellings that fit all of a column's cells so far.
class SpellingGuess {
 public:
  void see(std::string_view cell);
  bool saw_any() const { return saw_any_; }
  // Text, if the cells can be read in two ways. Where the separator is a semicolon, `1.234` can.
  Spelling best(char separator) const;

 private:
  uint32_t possible_ = (1U << static_cast<int>(Spelling::text)) - 1;
  bool saw_any_ = false;
};

}  // namespace graft::csv
