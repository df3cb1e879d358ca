#pragma once

#include <cstdint>
#include <optional>

#include "graft/algebra/expressions/expr.h"
#include "graft/runtime/interpreter/filter/integer_set.h"

namespace graft::interpreter {

// The values of one column that pass a test, as they are stored: a float counts as the signed
// integer with the same bits.
struct AcceptedValues {
  IntegerSet stored;
  bool null = false;
};

// Those for which a condition on a single column is true. Nothing unless the condition is made of
// null tests, comparisons of numbers with literals, short IN lists, AND, OR and NOT.
std::optional<AcceptedValues> accepted_values(const Expr& condition);

// The index of an InputColumn, also under a cast that leaves its stored integers as they are.
std::optional<uint32_t> stored_column(const Expr& expr);
inline bool is_stored_as_integer(DataType type) { return type.storage() <= Storage::i64; }

}  // namespace graft::interpreter
