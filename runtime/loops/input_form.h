#pragma once

#include <cstdint>
#include <utility>

#include "graft/algebra/data/column.h"

namespace graft {

// All that a compiled loop assumes about one of its input columns.
struct InputForm {
  Encoding encoding = Encoding::plain;
  uint8_t code_size = 0;
  bool nullable = true;
  // Unless it is 0, the integers that the loop reads (of a packed column, its base) lie below
  // 2^bits, and not below 0 or, if `negative`, -2^bits. This is what lets 64-bit arithmetic stand
  // in for checked 128-bit decimals.
  uint8_t bits = 0;
  bool negative = false;

  static InputForm of(const ColumnData& column);
  // The narrowest form that suits the columns of both. Where the encodings differ it is plain, and
  // columns are flattened to fit.
  InputForm widened(const InputForm& other) const;

  bool operator==(const InputForm&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const InputForm& form) {
    return State::combine(std::move(state), form.encoding, form.code_size, form.nullable, form.bits,
                          form.negative);
  }
};

}  // namespace graft
