#include "graft/plugins/csv/records/structure.h"

#include <array>
#include <bit>
#include <utility>

// Highway compiles this file once for each target. These would add build time and no speed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSE2 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graft/plugins/csv/records/structure.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graft::csv::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// For each byte, the places of its set bits.
constexpr auto set_bits = [] {
  std::array<std::array<uint8_t, 8>, 256> places{};
  for (size_t byte = 0; byte < places.size(); ++byte) {
    for (size_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) places[byte][count++] = bit;
    }
  }
  return places;
}();

// A bit for each of 64 bytes that is `a` or `b`.
HWY_INLINE uint64_t find(const uint8_t* bytes, uint8_t a, uint8_t b) {
  const hn::CappedTag<uint8_t, 64> d;
  uint64_t bits = 0;
  HWY_UNROLL(4)
  for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const auto some = hn::LoadU(d, bytes + i);
    const auto found = hn::Or(hn::Eq(some, hn::Set(d, a)), hn::Eq(some, hn::Set(d, b)));
    bits |= hn::BitsFromMask(d, found) << i;
  }
  return bits;
}
HWY_INLINE uint64_t find(const uint8_t* bytes, uint8_t a) { return find(bytes, a, a); }

// Set from each opening quote up to its closing one.
HWY_INLINE uint64_t between(uint64_t quotes) {
  if constexpr (HWY_TARGET <= HWY_AVX2) {
    const hn::Full128<uint64_t> d;
    return hn::GetLane(hn::CLMulLower(hn::Set(d, quotes), hn::Set(d, ~uint64_t{0})));
  }
  HWY_UNROLL(6)
  for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
  return quotes;
}

// Without branches, since the number of bits cannot be predicted.
HWY_INLINE void list_bits(uint64_t bits, uint32_t offset, uint32_t* out) {
  const hn::CappedTag<uint32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  auto base = hn::Set(d, offset);
  HWY_UNROLL(8)
  for (int part = 0; part < 8; ++part, bits >>= 8) {
    const auto byte = static_cast<uint8_t>(bits);
    for (size_t i = 0; i < 8; i += hn::Lanes(d)) {
      const auto places = hn::PromoteTo(d, hn::LoadU(narrow, set_bits[byte].data() + i));
      hn::StoreU(hn::Add(base, places), d, out + i);
    }
    out += std::popcount(byte);
    base = hn::Add(base, hn::Set(d, 8));
  }
}

HWY_INLINE uint64_t below_lowest(uint64_t bits) { return ~bits & (bits - 1); }

// A bit for each of 64 bytes.
struct Marks {
  uint64_t ends;
  uint64_t lines;
};

HWY_INLINE void list_marks(Marks marks, uint32_t offset, Structure& found) {
  auto [ends, lines] = marks;
  list_bits(ends, offset, found.ends + found.end_count);
  uint32_t* line = found.lines + found.line_count;
  found.line_count += std::popcount(lines);
  do {
    for (int i = 0; i < 2; ++i, lines &= lines - 1) {
      *line++ = found.end_count + std::popcount(ends & below_lowest(lines));
    }
  } while (lines != 0);
  found.end_count += std::popcount(ends);
}

void find_structure(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                    Structure& result) {
  const uint8_t separator = dialect.separator[0];
  const uint8_t quote = dialect.quote;
  const uint8_t escape = dialect.escape;
  const uint8_t line_end = dialect.line_end.empty() ? '\n' : dialect.line_end[0];
  const uint8_t other_line_end = dialect.line_end.empty() ? '\r' : line_end;
  const uint64_t one_line = dialect.quotes_span_lines ? 0 : ~uint64_t{0};

  Structure found = result;
  // Of the byte before these 64.
  uint64_t was_inside = 0;  // in every bit
  uint64_t was_end = 1;
  uint64_t was_closing = 0;
  uint64_t any_quotes = 0;  // where there are some, the next ones cannot be predicted
  Marks pending{};          // are listed a round late, so that nothing waits for them
  uint32_t at = begin;
  for (; at < end && !found.is_cut_short; at += 64) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text) + at;
    uint64_t wanted = end - at >= 64 ? ~uint64_t{0} : (uint64_t{1} << (end - at)) - 1;
    uint64_t lines = find(bytes, line_end, other_line_end);
    uint64_t ends = lines | find(bytes, separator);
    const uint64_t quotes = find(bytes, quote);
    any_quotes |= quotes;
    if (any_quotes != 0) {
      const uint64_t inside = between(quotes) ^ was_inside;
      const uint64_t opening = quotes & inside;
      const uint64_t closing = quotes & ~inside;
      const uint64_t after_closing = closing << 1 | was_closing;
      const uint64_t escapes = escape == quote ? 0 : find(bytes, escape);
      const uint64_t odd =
          wanted & ((opening & ~(ends << 1 | was_end | after_closing)) |
                    (after_closing & ~(ends | quotes)) | (inside & (escapes | (lines & one_line))));
      found.is_cut_short = odd != 0;
      found.has_doubled_quotes |= (opening & after_closing) != 0;
      wanted &= below_lowest(odd) & ~inside;
      was_inside = -(inside >> 63);
      was_closing = closing >> 63;
    }
    was_end = ends >> 63;
    list_marks(std::exchange(pending, {ends & wanted, lines & wanted}), at - 64, found);
  }
  list_marks(pending, at - 64, found);
  result = found;
}

}  // namespace
}  // namespace graft::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graft::csv {

HWY_EXPORT(find_structure);

void find_structure(const char* text, uint32_t begin, uint32_t end, const Dialect& dialect,
                    Structure& found) {
  HWY_DYNAMIC_DISPATCH(find_structure)(text, begin, end, dialect, found);
}

}  // namespace graft::csv
#endif
