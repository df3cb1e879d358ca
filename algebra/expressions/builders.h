#pragma once

// Calls that rules on aggregates and decimals build. The expressions given are resolved.

#include <string_view>

#include "graft/algebra/expressions/call.h"

namespace graft {

// Another aggregate over the rows that `model` sees: it keeps the DISTINCT and the FILTER.
Expr aggregate_like(const Ref<AggregateCallKind>& model, std::string_view function, Expr argument,
                    Context& context);

inline bool is_decimal_within(const Expr& expr, int digits) {
  return type_of(expr).is(TypeId::decimal) && type_of(expr).precision() <= digits;
}
// A decimal's digits as a bigint: 1.50 gives 150. And the way back.
Expr unscaled_value(Expr decimal, Context& context);
Expr make_decimal(Expr unscaled, DataType type, Context& context);

}  // namespace graft
