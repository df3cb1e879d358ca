#pragma once

// Single slots of scalar columns, whatever their encoding.

#include <cmath>
#include <compare>
#include <concepts>

#include "graft/algebra/data/column.h"

namespace graft {

template <class T>
concept RealSlot = std::same_as<T, float> || std::same_as<T, double>;
template <class T>
concept PackableSlot = std::integral<T> && sizeof(T) <= sizeof(int64_t);

// Wraps around, as the code of a NULL row may be anything.
template <PackableSlot T>
T unpack(int64_t base, uint32_t code) {
  return static_cast<T>(static_cast<uint64_t>(base) + code);
}

template <class T>
T slot_at(const ColumnData& column, size_t row) {
  if (column.encoding == Encoding::dictionary) {
    return column.dictionary->slots<T>()[column.code(row)];
  }
  if constexpr (PackableSlot<T>) {
    if (column.encoding == Encoding::packed) return unpack<T>(column.base, column.code(row));
  }
  return column.slots<T>()[column.encoding == Encoding::constant ? 0 : row];
}

// SQL's order: NaN last, 0.0 with -0.0, strings by their bytes.
template <class T>
std::weak_ordering compare_slots(const T& a, const T& b) {
  if constexpr (RealSlot<T>) {
    if (a < b) return std::weak_ordering::less;
    if (a > b) return std::weak_ordering::greater;
    return std::isnan(a) <=> std::isnan(b);
  } else {
    return a <=> b;
  }
}

template <class T>
Value slot_value(DataType type, const T& slot) {
  if constexpr (std::same_as<T, StringRef>) {
    return Value::of_bytes(type, std::string(slot.view()));
  } else if constexpr (RealSlot<T>) {
    return Value::of_real(type, slot);
  } else {
    return Value::of_integer(type, slot);
  }
}

}  // namespace graft
