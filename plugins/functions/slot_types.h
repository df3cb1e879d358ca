#pragma once

// From SQL types to the C++ types that hold them. Each function calls `visit(T{})`.

#include <cstdint>
#include <limits>

#include "graft/algebra/interfaces/function.h"

namespace graft::functions {

inline DataType argument_type(const Binding& binding, size_t i) {
  return type_of(binding.arguments[i]);
}

// std::numeric_limits need not know Int128.
template <class T>
inline constexpr T highest = static_cast<T>(~UInt128{0} >> (129 - 8 * sizeof(T)));
template <class T>
inline constexpr T lowest = -highest<T> - 1;

template <class Visit>
auto with_integer(DataType type, Visit visit) {
  if (type.storage() == Storage::i8) return visit(int8_t{});
  if (type.storage() == Storage::i16) return visit(int16_t{});
  return type.storage() == Storage::i32 ? visit(int32_t{}) : visit(int64_t{});
}

// Any type that is stored as an integer.
template <class Visit>
auto with_exact(DataType type, Visit visit) {
  return type.storage() == Storage::i128 ? visit(Int128{}) : with_integer(type, visit);
}

template <class Visit>
auto with_decimal(DataType type, Visit visit) {
  return type.storage() == Storage::i128 ? visit(Int128{}) : visit(int64_t{});
}

template <class Visit>
auto with_real(DataType type, Visit visit) {
  return type.storage() == Storage::f32 ? visit(float{}) : visit(double{});
}

template <class Visit>
auto with_number(DataType type, Visit visit) {
  return type.is_floating() ? with_real(type, visit) : with_exact(type, visit);
}

// A date, a timestamp or an interval.
template <class Visit>
auto with_temporal(DataType type, Visit visit) {
  return type.storage() == Storage::i32 ? visit(int32_t{}) : visit(int64_t{});
}

}  // namespace graft::functions
