#include "graft/runtime/interpreter/evaluation.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "graft/algebra/data/column_builder.h"
#include "graft/trees/error.h"

namespace graft::interpreter {
namespace {

bool is_leaf(const Step& step) { return step.form == Form::literal || step.form == Form::input; }

// A boolean column that is written out of order. It takes no memory until a row differs from the
// default, which matters when thousands of them wait on their operands.
class Verdicts {
 public:
  Verdicts(size_t size, bool by_default) : size_(size), default_(by_default) {}

  void set(size_t position, bool value) {
    if (!column_) allocate();
    values_[position] = static_cast<int8_t>(value);
    if (nulls_) nulls_[position] = 0;
  }
  void set_null(size_t position) {
    if (!column_) allocate();
    if (!nulls_) std::fill_n(nulls_ = column_->allocate_nulls(), size_, 0);
    nulls_[position] = 1;
  }
  Column finish() const { return column_ ? column_ : repeat(Value(default_), size_); }

 private:
  void allocate() {
    column_ = new_column(TypeId::boolean, size_);
    std::fill_n(values_ = column_->allocate_data<int8_t>(size_), size_, default_);
  }

  size_t size_;
  bool default_;
  std::shared_ptr<ColumnData> column_;
  int8_t* values_ = nullptr;
  uint8_t* nulls_ = nullptr;
};

// Notes what an operand of AND or OR says of the open rows, and returns those that stay open.
Subset decide(const Subset& open, const Truths& operand, bool decisive, Verdicts& verdicts) {
  return open.where([&, positions = open.positions()](size_t i) {
    if (operand.is(decisive, i)) {
      verdicts.set(positions[i], decisive);
      return false;
    }
    if (operand.is_null(i)) verdicts.set_null(positions[i]);
    return true;
  });
}

// Takes the rows for which a condition is true out of `open`.
Subset split_off(Subset& open, const Truths& condition) {
  Subset chosen = open.where([&](size_t i) { return condition.is(true, i); });
  if (!chosen.empty()) open = open.where([&](size_t i) { return !condition.is(true, i); });
  return chosen;
}

}  // namespace

Column Evaluation::result(size_t root, Selection rows) {
  const StepId id = program_.root(root);
  if (rows.size == 0) return ColumnBuilder(type_of(program_[id].expr)).finish();
  root_rows_ = rows.size;
  return value(id, rows).run();
}

Computation Evaluation::value(StepId id, Selection rows) {
  const Step& step = program_[id];
  return step.uses > 1 && !is_leaf(step) ? shared_value(id, rows) : compute(step, rows);
}

Computation Evaluation::shared_value(StepId id, Selection rows) {
  Shared& shared = shared_[id];
  const Subset missing = shared.memo.missing(rows, batch_.size);
  if (!missing.empty()) {
    Column values = co_await compute(program_[id], missing.rows());
    shared.memo.add(missing.rows(), std::move(values));
  }
  Column result = shared.memo.get(rows);
  // A use that has had every row will not ask again.
  if (rows.size == root_rows_ && ++shared.finished_uses == program_[id].uses) shared_.erase(id);
  co_return result;
}

Computation Evaluation::compute(const Step& step, Selection rows) {
  switch (step.form) {
    case Form::kernel:
      return run_kernel(step, rows);
    case Form::all_of:
      return connective(step, rows, false);
    case Form::any_of:
      return connective(step, rows, true);
    case Form::case_when:
      return case_when(step, rows);
    case Form::coalesce:
      return coalesce(step, rows);
    case Form::pass_on_error:
      return pass_on_error(step, rows);
    default:
      return Computation(leaf(step, rows));
  }
}

Column Evaluation::leaf(const Step& step, Selection rows) const {
  if (step.form == Form::literal) {
    return rows.size == 1 ? step.constant : repeat(step.constant, 0, rows.size);
  }
  const Column& column = batch_.columns.at(step.column);
  return !rows.rows && rows.size == column->size ? column : take(column, rows);
}

// The rows for which none of a step's first arguments is NULL. Leaves are not gathered yet.
Subset Evaluation::without_nulls(const Step& step, std::span<const Column> arguments,
                                 Selection rows) const {
  Subset left(rows);
  for (size_t i = 0; i < arguments.size() && !left.empty(); ++i) {
    const Step& operand = program_[step.operands[i]];
    if (operand.form == Form::literal) {
      if (operand.constant->is_null(0)) return Subset(Selection{});
      continue;
    }
    const bool is_input = operand.form == Form::input;
    const ColumnData& column = *(is_input ? batch_.columns.at(operand.column) : arguments[i]);
    const Selection places = is_input ? left.rows() : left.positions();
    if (column.nulls) left = left.where([&](size_t k) { return !column.is_null(places[k]); });
  }
  return left;
}

Computation Evaluation::run_kernel(const Step& step, Selection rows) {
  absl::InlinedVector<Column, 3> arguments(step.operands.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Step& operand = program_[step.operands[i]];
    if (is_leaf(operand)) continue;
    if (i == 0 || !step.expr.facts().strict || !can_fail(operand.expr)) {
      arguments[i] = co_await value(step.operands[i], rows);
      continue;
    }
    // As in Spark, `a + 1 / b` does not divide where `a` is NULL.
    const Subset needed = without_nulls(step, {arguments.data(), i}, rows);
    if (needed.empty()) co_return repeat(Value::null(type_of(step.expr)), rows.size);
    arguments[i] = co_await value(step.operands[i], needed.rows());
    if (needed.size() == rows.size) continue;
    Pieces pieces;
    pieces.add(needed, std::move(arguments[i]));
    arguments[i] = pieces.assemble(rows.size);
  }
  // Leaves come last, or a right-deep chain would hold a gathered copy at every level.
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i]) arguments[i] = leaf(program_[step.operands[i]], rows);
  }
  try {
    co_return step.kernel->run({arguments.data(), arguments.size()}, rows.size);
  } catch (Error& error) {
    error.locate(step.expr.origin());
    throw;
  }
}

Computation Evaluation::connective(const Step& step, Selection rows, bool decisive) {
  Verdicts verdicts(rows.size, !decisive);
  Subset open(rows);
  for (const StepId operand : step.operands) {
    const Column truths = co_await value(operand, open.rows());
    open = decide(open, Truths(truths), decisive, verdicts);
    if (open.empty()) break;
  }
  co_return verdicts.finish();
}

Computation Evaluation::case_when(const Step& step, Selection rows) {
  Pieces pieces;
  Subset open(rows);
  for (size_t i = 0; i + 1 < step.operands.size() && !open.empty(); i += 2) {
    Column truths = co_await value(step.operands[i], open.rows());
    const Subset chosen = split_off(open, Truths(std::exchange(truths, nullptr)));
    if (chosen.empty()) continue;
    Column results = co_await value(step.operands[i + 1], chosen.rows());
    pieces.add(chosen, std::move(results));
  }
  if (!open.empty()) {
    Column results = co_await value(step.operands.back(), open.rows());
    pieces.add(open, std::move(results));
  }
  co_return pieces.assemble(rows.size);
}

Computation Evaluation::coalesce(const Step& step, Selection rows) {
  Pieces pieces;
  Subset open(rows);
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Column values = co_await value(step.operands[i], open.rows());
    if (!values->nulls || i + 1 == step.operands.size()) {
      pieces.add(open, values);
      break;
    }
    Subset still_null = open.where([&](size_t k) { return values->is_null(k); });
    if (still_null.size() < open.size()) pieces.add(open, values);
    open = std::move(still_null);
    if (open.empty()) break;
  }
  co_return pieces.assemble(rows.size);
}

// Finds the failing rows by halving. An error costs as much as thousands of rows, so after a few
// the whole of a failing range passes: the condition that this one was copied from tests it again.
Computation Evaluation::pass_on_error(const Step& step, Selection rows) {
  constexpr size_t max_errors = 16;

  Pieces pieces;
  std::vector<Subset> pending = {Subset(rows)};
  for (size_t errors = 0; !pending.empty();) {
    const Subset range = std::move(pending.back());
    pending.pop_back();
    try {
      Column truths = co_await value(step.operands[0], range.rows());
      pieces.add(range, std::move(truths));
    } catch (const Error&) {
      if (range.size() == 1 || ++errors > max_errors) {
        pieces.add(range, repeat(Value(true), range.size()));
        continue;
      }
      const size_t half = range.size() / 2;
      pending.push_back(range.where([&](size_t i) { return i >= half; }));
      pending.push_back(range.where([&](size_t i) { return i < half; }));
    }
  }
  co_return pieces.assemble(rows.size);
}

}  // namespace graft::interpreter
