#pragma once

// What the text of timestamps and of intervals has in common.

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/type.h"

namespace graft::detail {

// From the digits after the point. Those beyond the sixth are dropped.
inline int64_t fraction_micros(std::string_view digits) {
  int64_t micros = 0;
  for (size_t i = 0; i < 6; ++i) micros = micros * 10 + (i < digits.size() ? digits[i] - '0' : 0);
  return micros;
}

// `.25` for 250,000, and nothing for 0.
inline std::string format_fraction(uint64_t micros) {
  if (micros == 0) return {};
  std::string text = fmt::format(".{:06}", micros);
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

// `INTERVAL '1 02' DAY TO HOUR`.
std::string interval_literal(int64_t value, DataType type);
// In all the units of its kind: `1-2`, or `1 02:00:00.000000000`.
std::string interval_in_full(int64_t value, DataType type);

}  // namespace graft::detail
