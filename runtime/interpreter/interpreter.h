#pragma once

#include <cstdint>
#include <memory>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/trees/context.h"

namespace graft {

// An expression over InputColumns, ready to run a batch at a time. Threads share it. Its errors
// carry the origin of the node that failed.
class Interpreter {
 public:
  Interpreter(const Expr& expr, Context& context);
  Interpreter(Interpreter&&) noexcept;
  ~Interpreter();

  // Row i of the result, which may have any encoding, is the value for rows[i].
  Column evaluate(const Batch& batch, Selection rows) const;
  // The rows for which a condition is true. It takes conjuncts in order, and drops a row at the
  // first that is false or NULL. The result is `rows`, or else lies in `out`, which may be
  // `rows.rows`.
  Selection select(const Batch& batch, Selection rows, uint32_t* out) const;

 private:
  struct Program;
  std::unique_ptr<const Program> program_;
};

// Room for the numbers of a batch's rows, and for SIMD stores past the last.
struct RowBuffer {
  uint32_t rows[batch_capacity + allocation_padding];
};

// Folds constants with the interpreter.
const Evaluator& constant_evaluator();

}  // namespace graft
