#include "graft/algebra/data/exact_text.h"

#include <algorithm>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/text.h"

namespace graft {
namespace {

// The digits after the point, without the zeros at their end.
int64_t fraction_digits(std::string_view text) {
  const size_t point = text.find('.');
  if (point == std::string_view::npos) return 0;
  text.remove_prefix(point + 1);
  text = text.substr(0, text.find_first_not_of("0123456789"));
  return static_cast<int64_t>(text.find_last_not_of('0') + 1);
}

bool has_zone(std::string_view timestamp) {
  return parse_timestamp(timestamp, absl::UTCTimeZone()) ==
         parse_timestamp(timestamp, absl::FixedTimeZone(3600));
}

bool is_exact(std::string_view text, DataType type) {
  if (type.is(TypeId::decimal)) {
    const size_t mark = std::min(text.find_first_of("eE"), text.size() - 1);
    const int64_t exponent = parse_integer(text.substr(mark + 1)).value_or(0);
    return fraction_digits(text) - type.scale() <= exponent;
  }
  if (!type.is_datetime()) return true;
  // A cast takes a year alone, and a time alone as today's.
  const auto local = parse_timestamp_ntz(text);
  if (!local || text.size() < sizeof "2000-1-1" - 1 || fraction_digits(text) > 6) return false;
  if (type.is(TypeId::timestamp)) return true;
  return !has_zone(text) && (type.is(TypeId::timestamp_ntz) || *local % micros_per_day == 0);
}

}  // namespace

std::optional<Value> parse_exactly(std::string_view text, DataType type) {
  auto value = parse_value(text, type, absl::UTCTimeZone());
  return value && is_exact(text, type) ? value : std::nullopt;
}

}  // namespace graft
