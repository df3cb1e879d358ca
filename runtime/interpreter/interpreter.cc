#include "graft/runtime/interpreter/interpreter.h"

#include <optional>

#include "graft/algebra/expressions/operators.h"
#include "graft/runtime/interpreter/evaluation.h"
#include "graft/runtime/interpreter/filter/row_filter.h"
#include "graft/runtime/interpreter/program.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

using interpreter::Evaluation;
using interpreter::Program;

class ConstantEvaluator final : public Evaluator {
 public:
  Value evaluate(const Expr& expr, Context& context) const override {
    if (const auto* literal = expr.as(Literal)) return literal->value;
    const Program program({expr}, context);
    const Batch one_row{.size = 1};
    return value_at(Evaluation(program, one_row).result(0, Selection::all(1)), 0);
  }

  std::optional<std::vector<uint32_t>> select(const Expr& condition, const Batch& batch,
                                              Context& context) const override {
    RowBuffer buffer;
    const Selection kept =
        Interpreter(condition, context).select(batch, Selection::all(batch.size), buffer.rows);
    std::vector<uint32_t> rows(kept.size);
    for (size_t i = 0; i < kept.size; ++i) rows[i] = kept[i];
    return rows;
  }
};

}  // namespace

struct Interpreter::State {
  State(const Expr& expr, Context& context) : program({expr}, context) {
    if (type_of(expr).is(TypeId::boolean)) filter.emplace(expr, context);
  }

  Program program;
  std::optional<interpreter::RowFilter> filter;
};

Interpreter::Interpreter(const Expr& expr, Context& context)
    : state_(std::make_unique<State>(expr, context)) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

Column Interpreter::evaluate(const Batch& batch, Selection rows) const {
  return Evaluation(state_->program, batch).result(0, rows);
}

Selection Interpreter::select(const Batch& batch, Selection rows, uint32_t* out) const {
  if (!state_->filter) throw internal_error("A filter's condition is not a boolean.");
  return state_->filter->select(batch, rows, out);
}

bool has_fast_filter(const Expr& conjunct) {
  const auto test = interpreter::plan_mask_filter(conjunct);
  return test && test->usually_suits();
}

const Evaluator& constant_evaluator() {
  static const ConstantEvaluator evaluator;
  return evaluator;
}

}  // namespace graft
