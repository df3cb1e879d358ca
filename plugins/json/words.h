#pragma once

// The values that have no quotes: numbers, true, false and null.

#include <hwy/highway.h>

#include <bit>
#include <cstdint>
#include <string_view>

#include "graft/plugins/json/numbers.h"

namespace graft::json {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::Vec128<uint8_t>;

inline constexpr hn::Full128<uint8_t> lanes;
inline Bytes all(uint8_t byte) { return hn::Set(lanes, byte); }
inline Bytes bytes_at(const char* text) {
  return hn::LoadU(lanes, reinterpret_cast<const uint8_t*>(text));
}

// A bit for each of 32 bytes that passes the test.
template <class Test>
[[gnu::always_inline]] inline uint64_t bits_where(const char* text, Test test) {
  return hn::BitsFromMask(lanes, test(bytes_at(text))) |
         hn::BitsFromMask(lanes, test(bytes_at(text + 16))) << 16;
}

// Numbers such as 12 and -0.5, without a branch on their length.
[[gnu::always_inline]] inline bool classify_plain_number(std::string_view word, Item& item) {
  if (word.empty() || word.size() > 32) return false;
  const size_t sign = word[0] == '-' ? 1 : 0;
  const uint64_t end = uint64_t{1} << word.size();
  const auto is_no_digit = [](Bytes bytes) { return hn::Gt(hn::Sub(bytes, all('0')), all(9)); };
  const uint64_t others = bits_where(word.data(), is_no_digit) & (end - 1) & ~sign;
  const size_t point = std::countr_zero(others | end);
  const char first = *(word.data() + sign);
  if (point == sign || (first == '0' && point > sign + 1)) return false;
  if (others == 0) {
    item.kind = Kind::integer;
    return true;
  }
  if ((others & (others - 1)) != 0 || word[point] != '.' || point + 1 == word.size()) return false;
  item.kind = Kind::real;
  item.point = static_cast<uint16_t>(point);
  return true;
}

// Makes the item that of a padded word, and says whether it is a value.
[[gnu::always_inline]] inline bool classify_word(std::string_view word, const Leniency& leniency,
                                                 Item& item) {
  item.span = 1;
  item.point = 0;
  item.text = word;
  if (classify_plain_number(word, item)) return true;
  item.kind = Kind::null;
  if (word == "null") return true;
  item.kind = Kind::boolean;
  if (word == "true" || word == "false") return true;
  const auto number = kind_of_number(word, leniency);
  item.kind = number.value_or(Kind::real);
  return number || (leniency.non_numbers && is_non_number(word));
}

}  // namespace graft::json
