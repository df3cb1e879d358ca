#pragma once

// Tight loops over the rows of a column, whatever its encoding.

#include <concepts>
#include <cstddef>

#include "graft/algebra/data/column.h"

namespace graft {

// Calls visit(i, rows[i]).
template <class Visit>
[[gnu::always_inline]] inline void for_each_row(Selection rows, Visit&& visit) {
  if (rows.rows) {
    for (size_t i = 0; i < rows.size; ++i) visit(i, rows.rows[i]);
  } else {
    for (size_t i = 0; i < rows.size; ++i) visit(i, i);
  }
}

// Calls `use(slot_at)`, where slot_at(row) gives a row's slot of type T.
template <class T, class Use>
decltype(auto) with_slot_reader(const ColumnData& column, Use&& use) {
  if (column.encoding == Encoding::dictionary) {
    return with_codes(column, [&](const auto* codes) {
      return use([codes, values = column.dictionary->slots<T>()](size_t row) {
        return values[codes[row]];
      });
    });
  }
  if constexpr (std::integral<T> && sizeof(T) > 1 && sizeof(T) <= 8) {
    if (column.encoding == Encoding::packed) {
      return with_codes(column, [&](const auto* codes) {
        return use([codes, base = static_cast<uint64_t>(column.base)](size_t row) {
          return static_cast<T>(base + codes[row]);
        });
      });
    }
  }
  const T* slots = column.slots<T>();
  if (column.encoding == Encoding::constant) return use([value = *slots](size_t) { return value; });
  return use([slots](size_t row) { return slots[row]; });
}

inline bool is_stored_as_int64_or_less(DataType type) { return type.storage() <= Storage::i64; }

// with_slot_reader() for a type that is_stored_as_int64_or_less().
template <class Use>
decltype(auto) with_integer_reader(const ColumnData& column, Use&& use) {
  switch (column.type.storage()) {
    case Storage::i8:
      return with_slot_reader<int8_t>(column, use);
    case Storage::i16:
      return with_slot_reader<int16_t>(column, use);
    case Storage::i32:
      return with_slot_reader<int32_t>(column, use);
    default:
      return with_slot_reader<int64_t>(column, use);
  }
}

// The rows where the column is not NULL. They are `rows`, or lie in `out`, which may be
// `rows.rows`.
inline Selection without_nulls(const ColumnData& column, Selection rows, uint32_t* out) {
  if (!column.nulls) return rows;
  if (column.encoding == Encoding::constant) return column.is_null(0) ? Selection{out, 0} : rows;
  size_t kept = 0;
  for_each_row(rows, [&, nulls = column.nulls](size_t, size_t row) {
    out[kept] = static_cast<uint32_t>(row);
    kept += nulls[row] ^ 1;
  });
  return {out, kept};
}

}  // namespace graft
