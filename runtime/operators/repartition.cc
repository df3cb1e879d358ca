#include "graft/algebra/plans/repartition.h"

#include <numeric>

#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/rows/row_format.h"

namespace graft {
namespace {

// A batch's rows in the order of their partitions, with the partition of each.
struct Dealt {
  std::shared_ptr<uint32_t[]> rows;
  std::shared_ptr<uint32_t[]> partitions;
};

class Dealer {
 public:
  Dealer(const RepartitionExecNode& node, Context& context)
      : count_(node.count),
        keys_(node.keys, output_of(node.child), context),
        format_(schema_of(node.keys), RowFormat::Use::group_key) {}

  Dealt deal(Task& task, const Batch& batch) const {
    const Rows keys = keys_(task, batch, Selection::all(batch.size));
    RowBatch encoded(format_);
    encoded.write(keys.batch.columns, keys.selection);
    encoded.hash();
    const auto partition_of = [&](uint32_t row) {
      return static_cast<uint32_t>((encoded.hashes()[row] >> 32) * count_ >> 32);
    };
    Dealt dealt{allocate<uint32_t>(batch.size), allocate<uint32_t>(batch.size)};
    const std::span rows(dealt.rows.get(), batch.size);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, partition_of);
    std::ranges::transform(rows, dealt.partitions.get(), partition_of);
    return dealt;
  }

 private:
  static Schema schema_of(const Exprs& keys) {
    Schema schema;
    for (const Expr& key : keys) schema.push_back({"", type_of(key)});
    return schema;
  }

  uint64_t count_;
  Projection keys_;
  RowFormat format_;
};

void give_by_key(const std::vector<Batch>& batches, const Dealer& dealer, size_t count,
                 Execution& execution, Sink sink) {
  std::vector<Dealt> dealt(batches.size());
  execution.for_each_morsel(
      batches.size(), [&](Task& task, size_t i) { dealt[i] = dealer.deal(task, batches[i]); });
  execution.for_each_morsel(count, [&](Task& task, size_t partition) {
    for (size_t i = 0; i < batches.size() && task.wants_more(); ++i) {
      const uint32_t* first = dealt[i].partitions.get();
      const auto own = std::ranges::equal_range(first, first + batches[i].size, partition);
      if (!own.empty()) sink(task, batches[i], {&dealt[i].rows[own.begin() - first], own.size()});
    }
  });
}

void give_in_runs(const std::vector<Batch>& batches, size_t count, Execution& execution,
                  Sink sink) {
  std::vector<size_t> starts{0};
  for (const Batch& batch : batches) starts.push_back(starts.back() + batch.size);
  execution.for_each_morsel(count, [&](Task& task, size_t partition) {
    const size_t end = starts.back() * (partition + 1) / count;
    for (size_t row = starts.back() * partition / count; row < end && task.wants_more();) {
      const size_t i = std::ranges::upper_bound(starts, row) - starts.begin() - 1;
      Batch run{{}, std::min(end, starts[i + 1]) - row};
      for (const Column& column : batches[i].columns) {
        run.columns.push_back(slice(column, row - starts[i], run.size));
      }
      sink(task, run, Selection::all(run.size));
      row += run.size;
    }
  });
}

}  // namespace

// RunRepartition: deals rows out to a given number of partitions.
GRAFT_RULE_TO(RunRepartition, Operator, .mandatory = true) {
  GRAFT_CASE((node), node = RepartitionExec.where()) {
    auto& execution = context.get<Execution>();
    const auto dealer = node->keys.empty() ? nullptr : std::make_shared<Dealer>(*node, context);
    return [count = node->count, dealer, &execution,
            input = execution.prepare(node->child)](Sink sink) {
      OrderedBatches all(execution);
      input([&](Task& task, const Batch& batch, Selection rows) { all.add(task, batch, rows); });
      if (dealer) {
        give_by_key(all.finish(), *dealer, count, execution, sink);
      } else {
        give_in_runs(all.finish(), count, execution, sink);
      }
    };
  };
}

}  // namespace graft
