#include "graft/runtime/interpreter/filter/simd.h"

#include <algorithm>
#include <bit>

// Highway compiles this file once for each target. These would add build time and no speed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSE2 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graft/runtime/interpreter/filter/simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graft::interpreter::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Visit>
void with_width(size_t width, Visit visit) {
  if (width == 1) return visit(uint8_t{});
  if (width == 2) return visit(uint16_t{});
  return width == 4 ? visit(uint32_t{}) : visit(uint64_t{});
}

// `test(load)` gives a vector's mask, where `load(values)` gives that vector of some values.
template <class T, class Test>
void mark(size_t count, uint64_t* HWY_RESTRICT bits, Test test) {
  const hn::CappedTag<T, 64> d;
  const size_t lanes = hn::Lanes(d);
  size_t row = 0;
  for (; row + 64 <= count; row += 64) {
    uint64_t word = 0;
    HWY_UNROLL(16)
    for (size_t i = 0; i < 64; i += lanes) {
      const auto load = [&](const void* values) {
        return hn::LoadU(d, static_cast<const T*>(values) + row + i);
      };
      word |= hn::BitsFromMask(d, test(load)) << i;
    }
    bits[row / 64] |= word;
  }
  for (; row < count; ++row) {
    const auto load = [&](const void* values) {
      T value = 0;
      hwy::CopyBytes<sizeof(T)>(static_cast<const T*>(values) + row, &value);
      return hn::Set(d, value);
    };
    bits[row / 64] |= uint64_t{hn::AllTrue(d, test(load))} << (row % 64);
  }
}

void mark_range(const void* values, size_t width, size_t count, uint64_t low, uint64_t span,
                uint64_t* bits) {
  with_width(width, [=]<class T>(T) {
    mark<T>(count, bits, [=](auto load) {
      const hn::CappedTag<T, 64> d;
      const auto offset = hn::Sub(load(values), hn::Set(d, static_cast<T>(low)));
      return hn::Le(offset, hn::Set(d, static_cast<T>(span)));
    });
  });
}

void mark_less(const void* left, const void* right, size_t width, size_t count, uint64_t* bits) {
  with_width(width, [=]<class T>(T) {
    mark<T>(count, bits, [=](auto load) { return hn::Lt(load(left), load(right)); });
  });
}

void mark_equal(const void* left, const void* right, size_t width, size_t count, uint64_t* bits) {
  with_width(width, [=]<class T>(T) {
    mark<T>(count, bits, [=](auto load) { return hn::Eq(load(left), load(right)); });
  });
}

template <class T>
void keep_members_of(const T* values, size_t count, uint32_t offset, const uint64_t* set,
                     uint32_t last, uint64_t* HWY_RESTRICT bits) {
  const hn::CappedTag<uint32_t, 64> d;
  const hn::Rebind<T, decltype(d)> narrow;
  const hn::RebindToSigned<decltype(d)> indexes;
  const auto* halves = reinterpret_cast<const uint32_t*>(set);
  size_t row = 0;
  for (; row + 64 <= count; row += 64) {
    uint64_t word = 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      auto bit = hn::Set(d, offset);
      if constexpr (sizeof(T) == sizeof(uint32_t)) {
        bit = hn::Add(bit, hn::LoadU(d, values + row + i));
      } else {
        bit = hn::Add(bit, hn::PromoteTo(d, hn::LoadU(narrow, values + row + i)));
      }
      bit = hn::Min(bit, hn::Set(d, last));
      const auto half = hn::GatherIndex(d, halves, hn::BitCast(indexes, hn::ShiftRight<5>(bit)));
      const auto on_top = hn::Shl(half, hn::AndNot(bit, hn::Set(d, 31)));
      word |= hn::BitsFromMask(indexes, hn::IsNegative(hn::BitCast(indexes, on_top))) << i;
    }
    bits[row / 64] &= word;
  }
  for (; row < count; ++row) {
    const uint32_t bit = std::min(offset + values[row], last);
    bits[row / 64] &= ~((~set[bit / 64] >> (bit % 64) & 1) << (row % 64));
  }
}

void keep_members(const void* values, size_t width, size_t count, uint32_t offset,
                  const uint64_t* set, uint32_t last, uint64_t* bits) {
  with_width(width, [=]<class T>(T) {
    if constexpr (sizeof(T) <= sizeof(uint32_t)) {
      keep_members_of(static_cast<const T*>(values), count, offset, set, last, bits);
    }
  });
}

// Four at a time whether or not there are so many, which leaves few branches to mispredict.
void list_few_bits(const uint64_t* bits, size_t words, uint32_t* HWY_RESTRICT out) {
  for (size_t w = 0; w < words; ++w) {
    uint64_t word = bits[w];
    uint32_t* next = out;
    out += std::popcount(word);
    do {
      for (int i = 0; i < 4; ++i) {
        *next++ = static_cast<uint32_t>(w * 64 + std::countr_zero(word));
        word &= word - 1;
      }
    } while (word != 0);
  }
}

void list_bits(const uint64_t* bits, size_t words, size_t count, uint32_t* out) {
  if (count <= 4 * words) return list_few_bits(bits, words, out);
  const hn::CappedTag<uint32_t, 16> d;
  const auto lanes = static_cast<uint32_t>(hn::Lanes(d));
  auto numbers = hn::Iota(d, 0);
  for (size_t w = 0; w < words; ++w) {
    HWY_UNROLL(8)
    for (size_t i = 0; i < 64; i += lanes) {
      const uint64_t rest = bits[w] >> i;
      out += hn::CompressBitsStore(numbers, reinterpret_cast<const uint8_t*>(&rest), d, out);
      numbers = hn::Add(numbers, hn::Set(d, lanes));
    }
  }
}

}  // namespace
}  // namespace graft::interpreter::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graft::interpreter::simd {

HWY_EXPORT(mark_range);
HWY_EXPORT(mark_less);
HWY_EXPORT(mark_equal);
HWY_EXPORT(keep_members);
HWY_EXPORT(list_bits);

void mark_range(const void* values, size_t width, size_t count, uint64_t low, uint64_t span,
                uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_range)(values, width, count, low, span, bits);
}

void mark_less(const void* left, const void* right, size_t width, size_t count, uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_less)(left, right, width, count, bits);
}

void mark_equal(const void* left, const void* right, size_t width, size_t count, uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(mark_equal)(left, right, width, count, bits);
}

void keep_members(const void* values, size_t width, size_t count, uint32_t offset,
                  const uint64_t* set, uint32_t last, uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(keep_members)(values, width, count, offset, set, last, bits);
}

void list_bits(const uint64_t* bits, size_t words, size_t count, uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(list_bits)(bits, words, count, out);
}

}  // namespace graft::interpreter::simd
#endif
