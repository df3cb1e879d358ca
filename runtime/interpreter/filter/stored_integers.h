#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "graft/algebra/data/column.h"

namespace graft::interpreter {

// Reads integers that may be the bits of floats.
template <class T>
struct IntegerReader {
  const void* data;
  int64_t base;

  int64_t operator()(size_t row) const {
    T stored = 0;
    std::memcpy(&stored, static_cast<const T*>(data) + row, sizeof stored);
    // The code of a NULL row may lead anywhere.
    return static_cast<int64_t>(static_cast<uint64_t>(base) + static_cast<uint64_t>(stored));
  }
};

// What a column of numbers of up to 64 bits holds for each row; of a dictionary column, the codes.
class StoredIntegers {
 public:
  explicit StoredIntegers(const ColumnData& column)
      : data(column.data),
        coded_(column.encoding == Encoding::packed || column.encoding == Encoding::dictionary) {
    width = coded_ ? column.code_size : slot_size(column.type.storage());
    if (column.encoding == Encoding::dictionary) {
      bounds = {0, static_cast<int64_t>(column.dictionary->size) - 1};
      return;
    }
    const Int128 values = Int128{1} << (8 * width);
    base = coded_ ? column.base : 0;
    const Int128 least = coded_ ? base : -values / 2;
    bounds = {static_cast<int64_t>(least),
              static_cast<int64_t>(std::min<Int128>(least + values - 1, INT64_MAX))};
    if (column.bounds && !column.type.is_floating()) {
      bounds = {std::clamp(column.bounds->min, bounds.min, bounds.max),
                std::clamp(column.bounds->max, bounds.min, bounds.max)};
      bounds.max = std::max(bounds.min, bounds.max);
    }
  }

  // Calls `visit` with an IntegerReader.
  template <class Visit>
  decltype(auto) with_reader(Visit&& visit) const {
    if (width == 8) return visit(IntegerReader<int64_t>{data, 0});
    if (coded_ && width == 1) return visit(IntegerReader<uint8_t>{data, base});
    if (coded_ && width == 2) return visit(IntegerReader<uint16_t>{data, base});
    if (coded_) return visit(IntegerReader<uint32_t>{data, base});
    if (width == 1) return visit(IntegerReader<int8_t>{data, 0});
    if (width == 2) return visit(IntegerReader<int16_t>{data, 0});
    return visit(IntegerReader<int32_t>{data, 0});
  }
  int64_t at(size_t row) const {
    return with_reader([&](auto read) { return read(row); });
  }

  const void* data;
  size_t width = 0;
  int64_t base = 0;
  Bounds bounds;  // of the rows that are not NULL

 private:
  bool coded_;
};

inline uint64_t distance(int64_t from, int64_t to) {
  return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
}

}  // namespace graft::interpreter
