#include "graft/runtime/join/key_bitmap.h"

#include <algorithm>

#include "graft/runtime/interpreter/filter/row_mask.h"
#include "graft/runtime/interpreter/filter/stored_integers.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

using interpreter::distance;
using interpreter::RowMask;
using interpreter::StoredIntegers;

Selection test_each(const KeyBitmap& bitmap, const ColumnData& values, Selection rows,
                    uint32_t* out) {
  const uint64_t past_last = distance(bitmap.bounds.min, bitmap.bounds.max) + 1;
  size_t kept = 0;
  with_integer_reader(values, [&, words = bitmap.words, min = bitmap.bounds.min](auto value_at) {
    for_each_row(rows, [&](size_t, size_t row) {
      const uint64_t bit = std::min(distance(min, value_at(row)), past_last);
      out[kept] = static_cast<uint32_t>(row);
      kept += words[bit / 64] >> (bit % 64) & 1;
    });
  });
  return {out, kept};
}

RowMask rows_within(Bounds bounds, const StoredIntegers& stored, size_t size) {
  const int64_t low = std::max(bounds.min, stored.bounds.min);
  const int64_t high = std::min(bounds.max, stored.bounds.max);
  if (Bounds{low, high} == stored.bounds) return {size, Selection::all(size)};
  RowMask inside(size);
  if (low > high) return inside;
  interpreter::simd::mark_range(stored.data, stored.width, size, distance(stored.base, low),
                                distance(low, high), inside.words());
  return inside;
}

}  // namespace

// A whole batch is first tried against the range, ten times as fast. For a span of dates that is
// all there is to do.
Selection KeyBitmap::select(const ColumnData& values, Selection rows, uint32_t* out) const {
  const bool is_stored = values.encoding == Encoding::plain || values.encoding == Encoding::packed;
  if (rows.rows || rows.size != values.size || !is_stored) {
    return without_nulls(values, test_each(*this, values, rows, out), out);
  }

  const StoredIntegers stored(values);
  RowMask mask = rows_within(bounds, stored, rows.size);
  if (values.nulls) mask -= RowMask::nulls_of(values);
  const uint64_t span = distance(bounds.min, bounds.max);
  // A plain value narrower than a lane would lose its sign.
  const bool fits_lanes = span < UINT32_MAX && stored.width <= 4 &&
                          (values.encoding == Encoding::packed || stored.width == 4);
  const bool gathers = has_gaps && fits_lanes && mask.count() > rows.size / 2;
  if (gathers) {
    interpreter::simd::keep_members(stored.data, stored.width, rows.size,
                                    static_cast<uint32_t>(distance(bounds.min, stored.base)), words,
                                    static_cast<uint32_t>(span), mask.words());
  }

  RowBuffer listed;
  const size_t count = mask.count();
  if (count != rows.size) rows = mask.list(count, listed.rows);
  if (has_gaps && !gathers) return test_each(*this, values, rows, out);
  for_each_row(rows, [=](size_t i, size_t row) { out[i] = static_cast<uint32_t>(row); });
  return {out, count};
}

}  // namespace graft
