#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/plans/window.h"
#include "graft/runtime/window/frames.h"

namespace graft {

// What is computed for each row before it is sorted, and kept with it. The child's columns come
// first.
class StoredValues {
 public:
  explicit StoredValues(const Attributes& input);

  size_t position_of(const Expr& value);
  const Exprs& values() const { return values_; }

 private:
  Exprs values_;
  absl::flat_hash_map<Expr, size_t> positions_;
};

// A WindowCall, ready to run. Threads share it.
class BoundWindowCall {
 public:
  BoundWindowCall(const Ref<WindowCallKind>& call, const Exprs& order, StoredValues& stored,
                  Context& context);

  // `columns` are the stored values of `rows`.
  Column run(WindowRows rows, std::span<const Column> columns, Task& task) const;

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
