// Each worker sorts the rows that it was given. The runs are then cut at the same keys into ranges,
// and each range is merged as a morsel of its own.

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/sort/sorted_run.h"

namespace graft {
namespace {

using Run = std::span<const SortEntry>;

constexpr size_t rows_between_splitters = 8 * batch_capacity;

// Sorted entries that cut the runs into ranges of a bounded size.
std::vector<SortEntry> choose_splitters(const std::vector<Run>& runs) {
  std::vector<SortEntry> splitters;
  for (const Run run : runs) {
    for (size_t i = rows_between_splitters; i < run.size(); i += rows_between_splitters) {
      splitters.push_back(run[i]);
    }
  }
  std::sort(splitters.begin(), splitters.end());
  return splitters;
}

struct Range {
  std::vector<SortEntry> entries;
  uint64_t rows_before = 0;
};

Range merge_range(const std::vector<Run>& runs, const std::vector<SortEntry>& splitters,
                  size_t index) {
  Range range;
  for (const Run run : runs) {
    const auto cut = [&](size_t i) {
      return std::lower_bound(run.begin(), run.end(), splitters[i]);
    };
    const auto begin = index == 0 ? run.begin() : cut(index - 1);
    const auto end = index == splitters.size() ? run.end() : cut(index);
    range.rows_before += begin - run.begin();
    const auto middle = range.entries.insert(range.entries.end(), begin, end);
    std::inplace_merge(range.entries.begin(), middle, range.entries.end());
  }
  return range;
}

Batch read_rows(Run entries, const RowFormat& format, const Owner& strings) {
  std::vector<std::byte*> rows(entries.size());
  std::ranges::transform(entries, rows.begin(), &SortEntry::row);
  Batch batch{{}, rows.size()};
  for (size_t i = 0; i < format.field_count(); ++i) {
    batch.columns.push_back(format.read(i, {rows, SortEntry::payload_offset}, strings));
  }
  return batch;
}

void emit_sorted(const std::vector<SortedRun*>& locals, const SortSpec& spec, Execution& execution,
                 Sink sink) {
  execution.for_each_morsel(locals.size(), [&](Task&, size_t i) { locals[i]->sort(); });
  std::vector<Run> runs;
  StringHeap strings;
  for (const SortedRun* local : locals) {
    runs.push_back(local->entries());
    strings.adopt(local->strings());
  }

  const uint64_t limit = spec.limit.value_or(UINT64_MAX);
  const auto splitters = choose_splitters(runs);
  execution.for_each_morsel(splitters.size() + 1, [&](Task& task, size_t index) {
    const Range range = merge_range(runs, splitters, index);
    if (range.rows_before >= limit) return task.stop_after_this();
    Run rest = Run(range.entries).first(std::min(range.entries.size(), limit - range.rows_before));
    while (!rest.empty() && task.wants_more()) {
      const size_t count = std::min(rest.size(), batch_capacity);
      sink(task, read_rows(rest.first(count), spec.payload, strings.owner()),
           Selection::all(count));
      rest = rest.subspan(count);
    }
  });
}

}  // namespace

GRAFT_RULE_TO(RunSort, Operator, .mandatory = true) {
  GRAFT_CASE((order, limit, child), SortExec(order, limit, child)) {
    SortSpec spec{{}, RowFormat(to_schema(output_of(child)), RowFormat::Use::payload), limit};
    Exprs values;
    for (const Expr& item : order) {
      const SortOrderNode& key = *item.as(SortOrder);
      spec.keys.push_back({key.ascending, key.nulls_first});
      values.push_back(key.child);
    }
    auto& execution = context.get<Execution>();
    const Projection keys_of(values, output_of(child), context);
    return [spec, keys_of, &execution, input = execution.prepare(child)](Sink sink) {
      PerWorker<SortedRun> runs(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        const Rows keys = keys_of(task, batch, rows);
        runs.of(task, spec).add(task.morsel(), keys.batch, keys.selection, batch, rows);
      });
      emit_sorted(runs.all(), spec, execution, sink);
    };
  };
}

}  // namespace graft
