#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/algebra/interfaces/operator.h"
#include "graft/rules/module.h"
#include "graft/trees/context.h"

namespace graft {

// The threads that a session's queries run on.
class WorkerPool {
 public:
  // 0 means one for each core.
  explicit WorkerPool(size_t threads);
  ~WorkerPool();

  size_t size() const;
  // Calls work(0) to work(count - 1) at once, one of them on this thread. `work` does not throw.
  void run(size_t count, absl::FunctionRef<void(size_t worker)> work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Resources {
  WorkerPool& workers;
  std::shared_ptr<MemoryBudget> memory;
  const std::atomic<bool>* cancelled = nullptr;  // checked for every batch
};

// A physical plan, prepared to run once. It must not outlive `context` or the resources.
class QueryRun {
 public:
  // Pipelines nest on the stack, so a deeper plan is refused.
  static constexpr size_t max_depth = 1000;

  QueryRun(const Physical& plan, Context& context, Resources resources);
  ~QueryRun();

  // Either of these runs the query. collect() gives the rows in order.
  void run(Sink sink);
  std::vector<Batch> collect();

  // For more parallel work on the result.
  Execution& execution();

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The module "runtime": it defines the execution phase, with an operator for each built-in node.
Module runtime_module();

}  // namespace graft
