#pragma once

// SQL's order on slots: NaN equals NaN and is the greatest, and -0.0 equals 0.0.

#include <cmath>
#include <concepts>
#include <cstdint>

#include "graft/algebra/data/string_ref.h"

namespace graft::functions {

template <class T>
bool sql_equal(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) return (a == b) | (std::isnan(a) && std::isnan(b));
  return a == b;
}

template <class T>
bool sql_less(const T& a, const T& b) {
  if constexpr (std::floating_point<T>) return !(a >= b) & !std::isnan(a);
  return a < b;
}

inline bool sql_less(const StringRef& a, const StringRef& b) {
  const uint32_t first = __builtin_bswap32(static_cast<uint32_t>(a.head() >> 32));
  const uint32_t second = __builtin_bswap32(static_cast<uint32_t>(b.head() >> 32));
  return first != second ? first < second : a.view() < b.view();
}

}  // namespace graft::functions
