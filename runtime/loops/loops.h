#pragma once

// The per-row work of operators. Each of these runs its expressions over batches with the columns
// `input`, in the interpreter or as one compiled loop, as `graft.codegen` and the size of the input
// suggest. Both give the same results and errors. They are built while a plan is prepared, and then
// threads share them.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/operator.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft {

// Filters, as Interpreter::select does. `out` does not hold `rows`.
class Selector {
 public:
  Selector(const Expr& condition, const Attributes& input, Context& context);
  Selection operator()(Task& task, const Batch& batch, Selection rows, RowBuffer& out) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Computes columns for the chosen rows. One that is only passed on keeps its encoding.
class Projector {
 public:
  Projector(const Exprs& values, const Attributes& input, Context& context);
  Batch operator()(Task& task, const Batch& batch, Selection rows) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Feeds rows to AggregateCalls, whose states lie one after another in each group.
class Updater {
 public:
  struct Slot {
    std::shared_ptr<const Accumulator> accumulator;
    size_t offset;  // from the first state
  };
  enum class Groups : bool { one, many };

  Updater(const Exprs& calls, Groups groups, const Attributes& input, Context& context);
  const std::vector<Slot>& slots() const;
  size_t states_size() const;

  // Adds rows[i] to the states that start at groups[i]; with one group, at groups[0].
  void operator()(Task& task, const Batch& batch, Selection rows, std::byte* const* groups,
                  Arena& arena) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace graft
