#pragma once

#include <vector>

#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/plans/window.h"
#include "graft/runtime/sort/stored_values.h"
#include "graft/runtime/window/frames.h"

namespace graft {

// A WindowCall, ready to run. Threads share it.
class BoundWindowCall {
 public:
  BoundWindowCall(const Ref<WindowCallKind>& call, const Exprs& order, StoredValues& stored,
                  Context& context);

  // `columns` are the stored values of `rows`.
  Column run(WindowRows rows, std::span<const Column> columns, Task& task) const;

  // For an aggregate.
  std::vector<Column> arguments(std::span<const Column> columns, size_t rows) const;
  const Accumulator& accumulator() const { return *accumulator_; }
  Column finish(States states) const;

 private:
  Column run_function(const WindowRows& rows, std::span<const Column> arguments) const;

  Ref<WindowCallKind> call_;
  const WindowFunction* function_;  // or else the accumulator
  std::shared_ptr<const Accumulator> accumulator_;
  std::vector<std::variant<size_t, Value>> arguments_;  // a constant is not stored
  std::optional<size_t> filter_;
  FrameEdge start_;
  FrameEdge end_;
};

}  // namespace graft
