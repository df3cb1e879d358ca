// The rows are dealt into buckets by ranges of their keys. Each bucket is then sorted as a morsel
// of its own, and only then are its other columns put in order.

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/operators/scan_filters.h"
#include "graft/runtime/sort/buckets.h"
#include "graft/runtime/sort/leading_rows.h"
#include "graft/runtime/sort/stored_values.h"

namespace graft {
namespace {

struct Sorting {
  Execution& execution;
  size_t width;  // of the child's columns, which come first among the stored values
  SortKeys keys;
  std::optional<uint64_t> limit;
  Projection values;
  std::shared_ptr<Threshold> threshold;
  Operator input;

  void operator()(Sink sink) const {
    if (!limit || keys.empty()) return emit_sorted(all_rows(), keys, sink);
    Pieces rows = leading_rows();
    if (rows.empty()) return;
    SortKeys then_by_morsel = keys;
    then_by_morsel.push_back({rows[0].batch->columns.size() - 1});
    emit_sorted(std::move(rows), then_by_morsel, sink);
  }

  Pieces all_rows() const {
    OrderedBatches batches(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      const auto [stored, selection] = values(task, batch, rows);
      batches.add(task, held(stored, selection), Selection::all(rows.size));
    });
    return pieces_of(batches.finish());
  }

  Pieces leading_rows() const {
    PerWorker<LeadingRows> locals(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      const auto [stored, selection] = values(task, batch, rows);
      locals.of(task, keys, limit.value_or(0), threshold.get())
          .add(task.morsel(), stored, selection);
    });
    Pieces all;
    for (LeadingRows* local : locals.all())
      std::ranges::move(local->release(), std::back_inserter(all));
    return all;
  }

  void emit_sorted(Pieces rows, const SortKeys& order, Sink sink) const {
    Buckets buckets = deal_by_range(std::move(rows), order, execution);
    std::vector<size_t> wanted;
    for (uint64_t left = limit.value_or(UINT64_MAX); left != 0 && wanted.size() < buckets.size();) {
      left -= wanted.emplace_back(std::min<uint64_t>(left, count_rows(buckets[wanted.size()])));
    }
    execution.for_each_morsel(wanted.size(), [&](Task& task, size_t i) {
      Batch all = joined(std::exchange(buckets[i], {}));
      const RowOrder sorted = order_rows(all, order, {.limit = wanted[i]});
      all.columns.resize(width);
      for (size_t begin = 0; begin < wanted[i] && task.wants_more(); begin += batch_capacity) {
        const size_t count = std::min(batch_capacity, wanted[i] - begin);
        sink(task, take(all, {sorted.rows.get() + begin, count}), Selection::all(count));
      }
    });
  }
};

}  // namespace

// RunSort: sorts rows, or keeps just the first of them under a limit.
GRAFT_RULE_TO(RunSort, Operator, .mandatory = true) {
  GRAFT_CASE((order, limit, child), SortExec(order, limit, child)) {
    const Attributes& input = output_of(child);
    StoredValues stored(input);
    const SortKeys keys = stored.keys({}, order);
    std::shared_ptr<Threshold> threshold;
    if (limit && !keys.empty() && keys[0].column < input.size() && deterministic(Tuple(order)) &&
        !input[keys[0].column]->type.is_nested()) {
      threshold = std::make_shared<Threshold>(keys[0].options);
      context.get<ScanFilters>().offer({.column = input[keys[0].column]->id,
                                        .filter = [threshold] { return threshold; },
                                        .spares_joins = true});
    }
    auto& execution = context.get<Execution>();
    return Sorting{execution,
                   input.size(),
                   keys,
                   limit,
                   Projection(stored.values(), input, context),
                   threshold,
                   execution.prepare(child)};
  };
}

}  // namespace graft
