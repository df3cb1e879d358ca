#pragma once

// How physical nodes run. A rule in the execution phase turns a node into an Operator:
//
//   GRAFT_RULE_TO(RunTrace, Operator) {
//     GRAFT_CASE((child), TraceExec(child)) {
//       return [input = context.get<Execution>().prepare(child)](Sink sink) {
//         input([&](Task& task, const Batch& batch, Selection rows) { sink(task, batch, rows); });
//       };
//     };
//   }

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <functional>

#include "graft/algebra/data/column.h"
#include "graft/algebra/plans/physical.h"

namespace graft {

// One thread's work on one morsel: a partition of a pipeline's source.
class Task {
 public:
  // Below Execution::workers(). No other running task has the same, so it can index local state.
  virtual size_t worker() const = 0;
  // Sorting batches by this number, and otherwise as they came, gives the rows' order.
  virtual uint64_t morsel() const = 0;
  // The share of the source's morsels that were taken before this one, and how many there are.
  virtual double progress() const = 0;
  virtual size_t morsel_count() const = 0;

  // Starts no later morsel of this source. Earlier ones still run to their end.
  virtual void stop_after_this() = 0;
  // Also asks the source to give up the rest of this one.
  virtual void stop_now() = 0;
  // For sources, between batches. Throws if the query was cancelled or has failed elsewhere.
  virtual bool wants_more() = 0;
  // For an operator that holds rows back until its morsel ends. Such steps run in the order in
  // which they were asked for, and may give rows.
  virtual void at_end(std::function<void(Task&)> step) = 0;

 protected:
  ~Task() = default;
};

// Takes some rows of a batch, at least one, on any thread. It may keep columns, but not `rows`.
using Sink = absl::FunctionRef<void(Task& task, const Batch& batch, Selection rows)>;

// Pushes all of a node's rows into a sink, and then returns. It is called once.
using Operator = std::function<void(Sink sink)>;

// One run of one query.
class Execution {
 public:
  // Asks the execution phase for the operator of a child.
  virtual Operator prepare(const Physical& plan) = 0;
  virtual size_t workers() const = 0;
  // Runs `work` for morsels 0 to count - 1, in parallel and taken in order. Not from inside a task.
  virtual void for_each_morsel(size_t count, absl::FunctionRef<void(Task&, size_t)> work) = 0;

 protected:
  ~Execution() = default;
};

}  // namespace graft
