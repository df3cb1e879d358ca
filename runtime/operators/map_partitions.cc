#include <optional>

#include "graft/algebra/plans/procedure.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"

namespace graft {
namespace {

// One worker's run of the procedure over its present morsel.
class Partition {
 public:
  Partition(const Procedure& procedure, Sink sink) : procedure_(procedure), sink_(sink) {}

  bool is_open() const { return run_.has_value(); }
  void open(Task& task) {
    run_ = procedure_.start(task.morsel(), [this](const Batch& batch) {
      if (batch.size > 0 && task_->wants_more()) sink_(*task_, batch, Selection::all(batch.size));
    });
  }
  void push(Task& task, const Batch& batch) {
    task_ = &task;
    as_user_code(procedure_.name, [&] { run_.value().push(batch); });
  }
  void close(Task& task) {
    task_ = &task;
    if (task.wants_more()) as_user_code(procedure_.name, run_.value().finish);
    run_.reset();
  }

 private:
  const Procedure& procedure_;
  Sink sink_;
  Task* task_ = nullptr;
  std::optional<PartitionRun> run_;
};

void run_pipelined(const Procedure& procedure, const Operator& input, Execution& execution,
                   Sink sink) {
  PerWorker<Partition> partitions(execution);
  input([&](Task& task, const Batch& batch, Selection rows) {
    Partition& partition = partitions.of(task, procedure, sink);
    if (!partition.is_open()) {
      partition.open(task);
      task.at_end([&partition](Task& ending) { partition.close(ending); });
    }
    partition.push(task, take(batch, rows));
  });
}

void run_on_all(const Procedure& procedure, const Operator& input, Execution& execution,
                Sink sink) {
  OrderedBatches all(execution);
  input([&](Task& task, const Batch& batch, Selection rows) { all.add(task, batch, rows); });
  execution.for_each_morsel(1, [&](Task& task, size_t) {
    Partition partition(procedure, sink);
    partition.open(task);
    for (Batch& batch : all.finish()) partition.push(task, std::exchange(batch, {}));
    partition.close(task);
  });
}

}  // namespace

// RunMapPartitions: passes each partition through a user's procedure.
GRAFT_RULE_TO(RunMapPartitions, Operator, .mandatory = true) {
  GRAFT_CASE((procedure, child), MapPartitionsExec(procedure, _, child)) {
    auto& execution = context.get<Execution>();
    return [procedure, &execution, input = execution.prepare(child)](Sink sink) {
      (procedure->takes_whole_input ? run_on_all : run_pipelined)(*procedure, input, execution,
                                                                  sink);
    };
  };
}

}  // namespace graft
