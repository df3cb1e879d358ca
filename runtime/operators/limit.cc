#include <algorithm>
#include <atomic>
#include <cstdint>

#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"

namespace graft {
namespace {

// The input's first `wanted` rows at least, or all that it has. Morsels start in order, so those
// that have started are a prefix of the input.
std::vector<Batch> leading_batches(const Operator& input, uint64_t wanted, Execution& execution) {
  struct Progress {
    uint64_t morsel = 0;
    uint64_t rows = 0;
  };
  OrderedBatches batches(execution);
  PerWorker<Progress> progress(execution);
  std::atomic<uint64_t> total = 0;
  input([&](Task& task, const Batch& batch, Selection rows) {
    Progress& current = progress.of(task);
    if (current.morsel != task.morsel()) current = {task.morsel(), 0};
    rows.size = std::min<uint64_t>(rows.size, wanted - current.rows);
    if (rows.size != 0) batches.add(task, batch, rows);
    if ((total += rows.size) >= wanted) task.stop_after_this();
    if ((current.rows += rows.size) == wanted) task.stop_now();
  });
  return batches.finish();
}

// The rows from position `begin` up to `end`.
std::vector<Batch> cut(std::vector<Batch> batches, uint64_t begin, uint64_t end) {
  std::vector<Batch> kept;
  uint64_t position = 0;
  for (Batch& batch : batches) {
    const uint64_t start = std::exchange(position, position + batch.size);
    const uint64_t first = std::max(begin, start);
    const uint64_t last = std::min(end, position);
    if (first >= last) continue;
    batch.size = last - first;
    for (Column& column : batch.columns) column = slice(column, first - start, batch.size);
    kept.push_back(std::move(batch));
  }
  return kept;
}

}  // namespace

// RunLimit: skips and counts rows, and stops its input once it has enough.
GRAFT_RULE_TO(RunLimit, Operator, .mandatory = true) {
  GRAFT_CASE((count, offset, child), LimitExec(count, offset, child)) {
    auto& execution = context.get<Execution>();
    const uint64_t end = offset + std::min(count.value_or(UINT64_MAX), UINT64_MAX - offset);
    return [offset, end, &execution, input = execution.prepare(child)](Sink sink) {
      const auto batches = cut(leading_batches(input, end, execution), offset, end);
      execution.for_each_morsel(batches.size(), [&](Task& task, size_t i) {
        sink(task, batches[i], Selection::all(batches[i].size));
      });
    };
  };
}

}  // namespace graft
