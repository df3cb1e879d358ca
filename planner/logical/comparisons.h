#pragma once

#include "graft/algebra/algebra.h"

namespace graft::optimizer {

inline bool asks_less(const Expr& test) { return test.is(LessThan) || test.is(LessThanOrEqual); }
inline bool asks_more(const Expr& test) {
  return test.is(GreaterThan) || test.is(GreaterThanOrEqual);
}
// `=`, `<`, `<=`, `>` or `>=`. A plugin's Comparison may mean anything.
inline bool asks_order(const Expr& test) {
  return test.is(EqualTo) || asks_less(test) || asks_more(test);
}

// A number as a literal of an integral type. Absent if it does not fit.
inline Expr integer_literal(Int128 number, DataType type) {
  const Int128 limit = Int128{1} << (8 * slot_size(type.storage()) - 1);
  return number >= -limit && number < limit ? Literal(Value::of_integer(type, number)) : Expr();
}
inline bool is_plain_integer(DataType type) {
  return type.is_integral() && type.user_name().empty();
}

}  // namespace graft::optimizer
