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
  // first that is false or NULL; only neighbours that cannot fail may change places. The result is
  // `rows`, or else lies in `out`, which has the room of a RowBuffer and may be `rows.rows`.
  Selection select(const Batch& batch, Selection rows, uint32_t* out) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

// Whether select() usually tests this conjunct without decoding values row by row: with SIMD on
// stored numbers, or once for each entry of a dictionary of strings. Compiled code will not beat
// that. Such a conjunct is deterministic and cannot fail.
bool has_fast_filter(const Expr& conjunct);

// Room for the numbers of a batch's rows, and for SIMD stores past the last.
struct RowBuffer {
  uint32_t rows[batch_capacity + allocation_padding];
};

// Folds constants with the interpreter.
const Evaluator& constant_evaluator();

}  // namespace graft
