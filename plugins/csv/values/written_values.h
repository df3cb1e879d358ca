#pragma once

// Numbers and dates as people and spreadsheets write them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graft::csv {

// What a number had beside its digits, as bits.
namespace marks {
inline constexpr uint8_t unsigned_number = 1;
inline constexpr uint8_t minus = 2;
inline constexpr uint8_t accountants_minus = 4;  // (12) or 12-
inline constexpr uint8_t first_currency = 8;     // and the bits above, one for each
}  // namespace marks

struct WrittenNumber {
  std::string plain;  // if the cell was a number at all, as a program would write it
  uint8_t marks = 0;
};

// Takes out currency signs and what sets off the thousands. `point` is a full stop or a comma.
std::optional<WrittenNumber> written_number(std::string_view cell, char point);

// As microseconds on a clock with no zone. `31/01/2024` is only one of these, and `01/02/2024` is
// both. With the year first or the month by name, they are the same, and `is_certain`.
struct WrittenTime {
  std::optional<int64_t> day_first{};
  std::optional<int64_t> month_first{};
  bool is_certain = false;
  bool has_clock = false;
};

WrittenTime written_time(std::string_view cell);

}  // namespace graft::csv
