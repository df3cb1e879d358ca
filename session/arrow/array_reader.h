#pragma once

// What the conversions of each layout share.

#include <type_traits>

#include "graft/algebra/data/column.h"
#include "graft/session/arrow/arrow_field.h"
#include "graft/session/arrow/bitmaps.h"

namespace graft::c_data {

// Some rows of an array: `size` from `first` on, or those that lie `picks` after it.
struct Rows {
  int64_t first = 0;
  size_t size = 0;
  const int64_t* picks = nullptr;
  // 1 for each that is NULL because of what encloses it. Its value and its pick mean nothing.
  const uint8_t* absent = nullptr;

  int64_t operator[](size_t i) const {
    return first + (picks ? picks[i] : static_cast<int64_t>(i));
  }
};

// One conversion of some rows of one array into `column`, whose NULL flags are set already.
struct ArrayReader {
  const ArrowField& field;
  const ArrowArray& array;
  const Owner& owner;  // of the whole batch
  Rows rows;           // count from the start of the buffers, not from the array's offset
  ColumnData& column;

  int64_t end() const { return array.offset + array.length; }

  // Sets out[i] to value_at(row), or to T{} for a NULL, whose value is thus never at fault.
  template <class T>
  void fill(T* __restrict out, auto value_at) const {
    const Rows wanted = rows;
    const uint8_t* nulls = column.nulls;
    if (!nulls && !wanted.picks) {
      for (size_t i = 0; i < wanted.size; ++i)
        out[i] = value_at(wanted.first + static_cast<int64_t>(i));
    } else {
      for (size_t i = 0; i < wanted.size; ++i)
        out[i] = nulls && nulls[i] ? T{} : value_at(wanted[i]);
    }
  }
  template <class T>
  void fill_slots(auto value_at) const {
    fill(column.allocate_data<T>(rows.size), value_at);
  }

  [[noreturn]] void fail(const char* what, const char* error_class = "INVALID_ARROW_DATA") const;
};

void read_scalars(const ArrayReader& reader);
void read_strings(const ArrayReader& reader);

// The rows of a child array that some lists use, in the lists' order.
struct ListElements {
  Rows rows;
  Owner picks{};
};
// The ranges count in those rows.
ListElements read_list_ranges(const ArrayReader& reader);

// Calls `visit(T{})` with the signed integer of `width` bytes.
void with_integer(int32_t width, auto visit) {
  if (width == 1) return visit(int8_t{});
  if (width == 2) return visit(int16_t{});
  return width == 4 ? visit(int32_t{}) : visit(int64_t{});
}

}  // namespace graft::c_data
