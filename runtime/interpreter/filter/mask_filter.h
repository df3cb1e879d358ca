#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/runtime/interpreter/filter/row_mask.h"
#include "graft/trees/context.h"

namespace graft::interpreter {

// A deterministic condition that cannot fail, tested on columns as they are encoded. Threads share
// it.
class MaskFilter {
 public:
  virtual ~MaskFilter() = default;
  // Once, before narrow().
  virtual void bind(Context& /*context*/) {}
  // Whether narrow() can take this batch, and is worth it for so many of its rows.
  virtual bool suits(const Batch& batch, size_t rows) const = 0;
  virtual bool usually_suits() const { return true; }
  // Keeps the rows for which the condition is true.
  virtual void narrow(const Batch& batch, RowMask& rows) const = 0;
};

// Null if no batch would suit the condition.
std::unique_ptr<MaskFilter> plan_mask_filter(const Expr& condition);

// Joins the operands of an AND, or else of an OR, that read the same single column.
Exprs merge_by_column(const Exprs& operands, bool conjunctive);

// For plan_mask_filter(): any condition on one column, and a comparison of two that is to be true
// or false.
std::unique_ptr<MaskFilter> one_column_filter(const Expr& condition, uint32_t column);
std::unique_ptr<MaskFilter> two_column_filter(const Expr& comparison, bool wanted);

}  // namespace graft::interpreter
