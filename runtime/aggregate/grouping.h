#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "graft/runtime/aggregate/worker_groups.h"
#include "graft/runtime/per_worker.h"

namespace graft {

// The groups of one aggregate. Each worker has groups of its own, and they are merged in parallel.
// What their states point to lives as long as this does.
class Grouping {
 public:
  Grouping(Execution& execution, const Schema& keys, const Updater& updater);

  WorkerGroups& of(const Task& task) { return workers_.of(task, layout_, updater_); }

  // Gives each group once, on any thread.
  using Give = absl::FunctionRef<void(Task& task, std::span<const Column> keys, Groups groups)>;
  void finish(Give give);

 private:
  using Workers = std::vector<WorkerGroups*>;

  bool finish_sorted(const Workers& workers, Give give);
  void finish_dense(const Workers& workers, Give give);
  void finish_tables(const Workers& workers, Give give);
  void unite_equal_keys(std::vector<std::byte*>& groups, Arena& arena) const;

  Execution& execution_;
  const Updater& updater_;
  GroupLayout layout_;
  PerWorker<WorkerGroups> workers_;
  PerWorker<Arena> merge_arenas_;
};

}  // namespace graft
