#include "graft/plugins/csv/values/short_numbers.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "graft/plugins/csv/values/plain_values.h"
#include "graft/plugins/csv/values/written_values.h"

// Highway compiles this file once for each target. These would add build time and no speed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSE2 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graft/plugins/csv/values/short_numbers.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graft::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A lane is one cell, with its first byte lowest.
using Lanes = hn::CappedTag<uint64_t, 8>;
using Words = hn::Vec<Lanes>;
constexpr Lanes d;
constexpr hn::Repartition<uint8_t, Lanes> bytes;

HWY_INLINE Words all(uint64_t word) { return hn::Set(d, word); }
template <class Mask>
HWY_INLINE Words marked(Mask mask) {
  return hn::BitCast(d, hn::VecFromMask(bytes, mask));
}
HWY_INLINE Words bytes_equal(Words text, char c) {
  return marked(hn::Eq(hn::BitCast(bytes, text), hn::Set(bytes, c)));
}

// The digits and the scale. `digits` ends with the top byte, and `point` is the lowest bit of the
// byte that held one.
HWY_INLINE Words value_of(Words digits, Words point) {
  const Words after = hn::Sub(hn::Zero(d), point);
  const Words before = hn::IfThenZeroElse(hn::Eq(point, hn::Zero(d)), hn::Not(after));
  digits = hn::Or(hn::ShiftLeft<8>(hn::And(digits, before)), hn::AndNot(before, digits));
  const Words scale =
      hn::SumsOf8(hn::BitCast(bytes, hn::And(hn::ShiftLeft<8>(after), all(words::each(1)))));

  const hn::Repartition<int8_t, Lanes> signed_bytes;
  const hn::Repartition<int16_t, Lanes> pairs;
  const hn::Repartition<int32_t, Lanes> fours;
  const hn::Repartition<uint32_t, Lanes> halves;
  const auto twos = hn::SatWidenMulPairwiseAdd(
      pairs, hn::BitCast(bytes, digits), hn::BitCast(signed_bytes, hn::Set(pairs, 10 | 1 << 8)));
  const Words two_fours = hn::BitCast(
      d, hn::WidenMulPairwiseAdd(fours, twos, hn::BitCast(pairs, hn::Set(fours, 100 | 1 << 16))));
  const Words value = hn::Add(hn::MulEven(hn::BitCast(halves, two_fours), hn::Set(halves, 10'000)),
                              hn::ShiftRight<32>(two_fours));
  return hn::Or(value, hn::ShiftLeft<32>(scale));
}

HWY_INLINE Words read(Words text, Words size, char point, Wanted wanted) {
  const auto is_empty = hn::Eq(size, hn::Zero(d));
  const Words too_long = hn::ShiftRight<3>(hn::Sub(size, all(1)));
  const Words unused_bits = hn::And(hn::ShiftLeft<3>(hn::Sub(all(8), size)), all(63));
  const Words cell = hn::Shl(all(~uint64_t{0}), unused_bits);
  text = hn::Shl(text, unused_bits);

  // These mark bytes by their lowest bit.
  const Words start = hn::Sub(hn::Zero(d), cell);
  const Words minus = hn::And(start, bytes_equal(text, '-'));
  const auto is_unsigned = hn::Eq(minus, hn::Zero(d));
  const Words first = hn::IfThenElse(is_unsigned, start, hn::ShiftLeft<8>(start));
  const Words points = hn::And(bytes_equal(text, point), hn::And(cell, all(words::each(1))));

  const auto values = hn::Sub(hn::BitCast(bytes, text), hn::Set(bytes, '0'));
  const Words digits = marked(hn::Eq(hn::Min(values, hn::Set(bytes, 9)), values));
  const Words strays =
      hn::AndNot(hn::Or3(digits, minus, points), hn::And(cell, all(words::each(1))));
  const Words second_point = hn::And(points, hn::Sub(points, all(1)));
  const Words leading_zero =
      hn::And(hn::And(first, bytes_equal(text, '0')), hn::ShiftRight<8>(digits));
  const auto is_number = hn::AndNot(
      hn::Eq(hn::And(first, digits), hn::Zero(d)),
      hn::Eq(hn::Or(hn::Or3(strays, second_point, leading_zero), too_long), hn::Zero(d)));

  constexpr int sign_bit = 8 * offsetof(ShortNumber, sign);
  constexpr int other_bit = 8 * offsetof(ShortNumber, is_other);
  Words number = hn::IfThenElse(is_unsigned, all(uint64_t{marks::unsigned_number} << sign_bit),
                                all(uint64_t{marks::minus} << sign_bit));
  if (wanted == Wanted::values) {
    number = hn::Or(number, value_of(hn::And(hn::BitCast(d, values), digits), points));
  }
  return hn::IfThenElse(is_number, number,
                        hn::IfThenZeroElse(is_empty, all(uint64_t{1} << other_bit)));
}

uint64_t read_short_numbers(Cells cells, size_t size, char point, Wanted wanted,
                            uint64_t* numbers) {
  // All are copied first: a vector that is loaded just after its parts were stored must wait.
  HWY_ALIGN uint32_t sizes[ShortNumbers::capacity];
  HWY_UNROLL(4)
  for (size_t row = 0; row < size; ++row) {
    const std::string_view cell = cells[row];
    numbers[row] = words::load(cell.data());
    sizes[row] = cell.size();
  }
  std::fill_n(numbers + size, hn::Lanes(d), 0);
  std::fill_n(sizes + size, hn::Lanes(d), 0);

  Words any = hn::Zero(d);
  for (size_t row = 0; row < size; row += hn::Lanes(d)) {
    const Words some_sizes =
        hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint32_t, Lanes>(), sizes + row));
    const Words some = read(hn::LoadU(d, numbers + row), some_sizes, point, wanted);
    hn::StoreU(some, d, numbers + row);
    any = hn::Or(any, some);
  }
  HWY_ALIGN std::array<uint64_t, 8> lanes{};
  hn::Store(any, d, lanes.data());
  return std::reduce(lanes.begin(), lanes.end(), uint64_t{0}, std::bit_or());
}

}  // namespace
}  // namespace graft::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graft::csv {

HWY_EXPORT(read_short_numbers);

ShortNumbers::ShortNumbers(Cells cells, size_t size, char point, Wanted wanted)
    : any_(HWY_DYNAMIC_DISPATCH(read_short_numbers)(cells, size, point, wanted, numbers_.data())) {}

}  // namespace graft::csv
#endif
