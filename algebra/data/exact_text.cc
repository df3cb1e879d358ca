#include "graft/algebra/data/exact_text.h"

#include <algorithm>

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

bool is_exact(std::string_view text, DataType type) {
  if (type.is(TypeId::decimal)) {
    const size_t mark = std::min(text.find_first_of("eE"), text.size() - 1);
    const int64_t exponent = parse_integer(text.substr(mark + 1)).value_or(0);
    return fraction_digits(text) - type.scale() <= exponent;
  }
  if (!type.is_datetime()) return true;
  const size_t day_end = std::min(text.find_first_of(" T"), text.size());
  const std::string_view clock = text.substr(day_end);
  // A cast takes a year alone, and a time alone as today's.
  if (std::ranges::count(text.substr(0, day_end), '-') < 2 || fraction_digits(clock) > 6) {
    return false;
  }
  if (type.is(TypeId::timestamp)) return true;
  const char* allowed = type.is(TypeId::date) ? " T:.0" : " T:.0123456789";
  return clock.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace

std::optional<Value> parse_exactly(std::string_view text, DataType type) {
  auto value = parse_value(text, type, absl::UTCTimeZone());
  return value && is_exact(text, type) ? value : std::nullopt;
}

}  // namespace graft
