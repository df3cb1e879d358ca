// Rows are dealt into buckets by the hash of their partition. A bucket is a morsel: whole
// partitions, which are sorted, and whose calls are then computed a column at a time.

#include "graft/algebra/plans/window.h"

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/sort/buckets.h"
#include "graft/runtime/window/whole_partitions.h"

namespace graft {
namespace {

constexpr size_t morsel_rows = 4 * batch_capacity;
// A larger bucket is sorted on all threads, if it would hold the others up.
constexpr size_t max_rows_for_one_thread = 32 * batch_capacity;

// Whether each call is an aggregate of all the rows of its partition.
bool needs_no_sort(const WindowExecNode& window) {
  return window.order.empty() && std::ranges::all_of(window.calls, [](const Expr& named) {
           const WindowCallNode& call = *named.as(Alias)->child.as(WindowCall);
           const auto is_open = [](const Expr& edge) { return !edge || edge.is(CurrentRow); };
           return dynamic_cast<const AggregateFunction*>(call.function.definition.get()) &&
                  !call.filter && is_open(call.start) && is_open(call.end);
         });
}

// Whether each morsel of `input` has all the rows of its partitions: it comes from a window whose
// partitions are these, or are made of these.
bool comes_in_partitions(Physical input, const Exprs& partition) {
  while (input.is(ProjectExec) || input.is(FilterExec)) input = input.children()[0];
  const auto* below = input.as(WindowExec);
  const auto is_shared = [&](const Expr& key) {
    return deterministic(key) && std::ranges::find(partition, key) != partition.end();
  };
  return below && !below->partition.empty() && !needs_no_sort(*below) &&
         std::ranges::all_of(below->partition, is_shared);
}

// Finds the partitions, and fills in each row's peers.
std::vector<RowRange> find_ranges(const RowOrder& order, RowRange* __restrict peers) {
  const Break* breaks = order.breaks.get();
  const auto size = static_cast<uint32_t>(order.size);
  for (uint32_t row = 0, begin = 0; row < size; ++row) {
    peers[row].begin = begin = breaks[row] == Break::none ? begin : row;
  }
  for (uint32_t row = size, end = size; row-- > 0;) {
    peers[row].end = end;
    end = breaks[row] == Break::none ? end : row;
  }
  std::vector<RowRange> partitions;
  for (uint32_t begin = 0; begin < size; begin = partitions.back().end) {
    const Break* next = std::find(breaks + begin + 1, breaks + size, Break::partition);
    partitions.push_back({begin, static_cast<uint32_t>(next - breaks)});
  }
  return partitions;
}

void emit(const Batch& all, size_t begin, size_t end, Task& task, Sink sink) {
  for (; begin < end && task.wants_more(); begin += batch_capacity) {
    Batch batch{{}, std::min(batch_capacity, end - begin)};
    for (const Column& column : all.columns) {
      batch.columns.push_back(slice(column, begin, batch.size));
    }
    sink(task, batch, Selection::all(batch.size));
  }
}

struct Windowing {
  Execution& execution;
  size_t width;  // of the child's columns, which come first among the stored values
  std::vector<BoundWindowCall> calls;
  SortKeys keys;
  size_t partition_keys;
  Projection values;
  bool is_dealt;
  bool may_skip_sort;
  Operator input;

  void operator()(Sink sink) const {
    if (is_dealt) return run_each_morsel(sink);
    OrderedBatches batches(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      batches.add(task, stored(task, batch, rows), Selection::all(rows.size));
    });
    Pieces rows = pieces_of(batches.finish());
    if (may_skip_sort && count_rows(rows) > batch_capacity &&
        aggregate_whole_partitions(rows, width, keys, calls, execution, sink)) {
      return;
    }
    const size_t fair_share = count_rows(rows) / execution.workers() / 2;
    Buckets buckets =
        deal_by_hash(std::move(rows), std::span(keys).first(partition_keys), execution);
    for (Pieces& bucket : buckets) {
      if (keys.size() == partition_keys) break;
      if (count_rows(bucket) > std::max(fair_share, max_rows_for_one_thread)) presort(bucket);
    }

    // With no partitions, all that follows would stay on one thread.
    Batch only;
    execution.for_each_morsel(buckets.size(), [&](Task& task, size_t i) {
      Batch result = evaluate(std::move(buckets[i]), task);
      if (partition_keys != 0) return emit(result, 0, result.size, task, sink);
      only = std::move(result);
    });
    execution.for_each_morsel(
        (only.size + morsel_rows - 1) / morsel_rows, [&](Task& task, size_t i) {
          emit(only, i * morsel_rows, std::min(only.size, (i + 1) * morsel_rows), task, sink);
        });
  }

  // The rows are still in the cache, and need no sorting if they are in this order too.
  void run_each_morsel(Sink sink) const {
    PerWorker<Pieces> locals(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      Pieces& waiting = locals.of(task);
      if (waiting.empty()) {
        task.at_end([&](Task& ending) {
          const Batch result = evaluate(std::exchange(waiting, {}), ending);
          emit(result, 0, result.size, ending, sink);
        });
      }
      waiting.push_back(Piece::all_of(stored(task, batch, rows)));
    });
  }

  Batch stored(Task& task, const Batch& batch, Selection rows) const {
    const auto [computed, selection] = values(task, batch, rows);
    return held(computed, selection);
  }

  void presort(Pieces& rows) const {
    Buckets ranges = deal_by_range(std::move(rows), keys, execution);
    rows = Pieces(ranges.size());
    execution.for_each_morsel(ranges.size(), [&](Task&, size_t i) {
      const Batch all = joined(std::exchange(ranges[i], {}));
      rows[i] = Piece::all_of(take(all, order_rows(all, keys).all()));
    });
  }

  // The child's columns and the calls', for whole partitions.
  Batch evaluate(Pieces rows, Task& task) const {
    if (count_rows(rows) > INT32_MAX) {
      throw Error("ARITHMETIC_OVERFLOW", "A window has too many rows to number them with an INT.");
    }
    Batch sorted = joined(std::exchange(rows, {}));
    const auto peers = allocate<RowRange>(sorted.size);
    std::vector<RowRange> partitions;
    {
      const RowOrder order =
          order_rows(sorted, keys, {.breaks = true, .partition_keys = partition_keys});
      for (Column& column : sorted.columns) column = take(column, order.all());
      partitions = find_ranges(order, peers.get());
    }
    Batch result = sorted;
    result.columns.resize(width);
    for (const BoundWindowCall& call : calls) {
      task.wants_more();
      result.columns.push_back(
          call.run({partitions, {peers.get(), sorted.size}}, sorted.columns, task));
    }
    return result;
  }
};

}  // namespace

// RunWindow: computes window functions over each sorted partition.
GRAFT_RULE_TO(RunWindow, Operator, .mandatory = true) {
  GRAFT_CASE((window), window = WindowExec.where()) {
    const auto& [partition, order, named, child] = *window;
    const Attributes& input = output_of(child);
    StoredValues stored(input);
    std::vector<BoundWindowCall> calls;
    for (const Expr& call : named) {
      calls.emplace_back(Ref<WindowCallKind>(without_alias(call)), order, stored, context);
    }
    const SortKeys keys = stored.keys(partition, order);
    auto& execution = context.get<Execution>();
    return Windowing{execution,
                     input.size(),
                     std::move(calls),
                     keys,
                     partition.size(),
                     Projection(stored.values(), input, context),
                     comes_in_partitions(child, partition),
                     needs_no_sort(*window),
                     execution.prepare(child)};
  };
}

}  // namespace graft
