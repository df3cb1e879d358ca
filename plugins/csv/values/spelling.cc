#include "graft/plugins/csv/values/spelling.h"

#include <absl/strings/ascii.h>

#include "graft/algebra/data/calendar.h"
#include "graft/plugins/csv/values/written_values.h"

namespace graft::csv {

std::optional<Value> read_spelt(std::string_view cell, Spelling spelling,
                                const CellReader& reader) {
  const auto [type, notation] = spelling;
  cell = absl::StripAsciiWhitespace(cell);
  if (cell.empty()) return Value::null(type);

  // Spark drops a decimal's commas wherever they are, and so would read 1,5 as 15.
  const bool is_plain = notation == Notation::plain && !type.is(TypeId::decimal);
  if (type.is_numeric() && !is_plain && !reader.non_number(cell)) {
    const auto number = written_number(cell, notation == Notation::comma ? ',' : '.');
    return number && !number->plain.empty() ? reader.read(number->plain, type) : std::nullopt;
  }
  if (!type.is_datetime() || is_plain) return reader.read(cell, type);

  const WrittenTime time = written_time(cell);
  const auto local = notation == Notation::month_first ? time.month_first : time.day_first;
  if (!local) return reader.read(cell, type);
  if (notation == Notation::certain && !time.is_certain) return std::nullopt;
  return Value::of_integer(type,
                           type.is(TypeId::date) ? day_of(*local) : reader.instant_of(*local));
}

}  // namespace graft::csv
