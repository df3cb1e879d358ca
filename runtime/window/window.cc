// Each worker deals its rows into buckets by the hash of their partition, and sorts each. One
// bucket of all the workers, or several small ones, is then a morsel: whole partitions, whose calls
// are computed a column at a time.

#include "graft/algebra/plans/window.h"

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/sort/sorted_run.h"
#include "graft/runtime/window/window_calls.h"

namespace graft {
namespace {

constexpr int bucket_bits = 6;
constexpr size_t bucket_count = size_t{1} << bucket_bits;
constexpr size_t least_morsel_rows = 4 * batch_capacity;

Schema schema_of(const Exprs& values) {
  Schema schema;
  for (const Expr& value : values) schema.push_back({"", type_of(value), nullable(value)});
  return schema;
}

struct WindowPlan {
  size_t input_width;
  std::vector<BoundWindowCall> calls;
  // Gives the stored values, and then the order keys.
  Projection values;
  std::vector<size_t> key_positions;  // in that; the partition's come first
  RowFormat partition;
  SortSpec sort;

  std::vector<Column> keys_in(const Batch& batch, size_t count) const {
    std::vector<Column> keys(count);
    for (size_t i = 0; i < count; ++i) keys[i] = batch.columns[key_positions[i]];
    return keys;
  }
};

WindowPlan plan_window(const WindowExecNode& window, Context& context) {
  const Attributes& input = output_of(window.child);
  StoredValues stored(input);
  std::vector<BoundWindowCall> calls;
  for (const Expr& named : window.calls) {
    calls.emplace_back(Ref<WindowCallKind>(without_alias(named)), window.order, stored, context);
  }
  std::vector<size_t> positions;
  std::vector<KeyOptions> options(window.partition.size());
  for (const Expr& key : window.partition) positions.push_back(stored.position_of(key));
  RowFormat payload(schema_of(stored.values()), RowFormat::Use::payload);
  for (const Expr& item : window.order) {
    const SortOrderNode& key = *item.as(SortOrder);
    positions.push_back(stored.position_of(key.child));
    options.push_back({key.ascending, key.nulls_first});
  }
  return {input.size(),
          std::move(calls),
          Projection(stored.values(), input, context),
          std::move(positions),
          RowFormat(schema_of(window.partition), RowFormat::Use::group_key),
          {std::move(options), std::move(payload), std::nullopt}};
}

// One worker's rows.
class Buckets {
 public:
  explicit Buckets(const WindowPlan& plan) : plan_(plan), partition_keys_(plan.partition) {}

  void add(Task& task, const Batch& input, Selection input_rows) {
    const auto [batch, rows] = plan_.values(task, input, input_rows);
    const Batch keys{plan_.keys_in(batch, plan_.key_positions.size()), batch.size};
    const auto add_to = [&](size_t bucket, Selection chosen) {
      if (!runs_[bucket]) runs_[bucket] = std::make_unique<SortedRun>(plan_.sort);
      runs_[bucket]->add(task.morsel(), keys, chosen, batch, chosen);
    };
    if (plan_.partition.field_count() == 0) return add_to(0, rows);

    partition_keys_.write(keys.columns, rows);
    partition_keys_.hash();
    for (size_t i = 0; i < rows.size; ++i) {
      dealt_[partition_keys_.hashes()[i] >> (64 - bucket_bits)].push_back(rows[i]);
    }
    for (size_t bucket = 0; bucket < bucket_count; ++bucket) {
      if (!dealt_[bucket].empty()) add_to(bucket, {dealt_[bucket].data(), dealt_[bucket].size()});
      dealt_[bucket].clear();
    }
  }

  // Null if the bucket has no rows.
  std::unique_ptr<SortedRun> release(size_t bucket) { return std::move(runs_[bucket]); }

 private:
  const WindowPlan& plan_;
  RowBatch partition_keys_;
  std::array<std::vector<uint32_t>, bucket_count> dealt_;
  std::array<std::unique_ptr<SortedRun>, bucket_count> runs_;
};

// All the rows of some partitions.
struct Morsel {
  std::vector<std::unique_ptr<SortedRun>> runs;
  size_t size = 0;
};

std::vector<Morsel> gather_morsels(const std::vector<Buckets*>& workers) {
  std::vector<Morsel> morsels;
  for (size_t bucket = 0; bucket < bucket_count; ++bucket) {
    if (morsels.empty() || morsels.back().size >= least_morsel_rows) morsels.emplace_back();
    for (Buckets* worker : workers) {
      auto run = worker->release(bucket);
      if (!run) continue;
      morsels.back().size += run->entries().size();
      morsels.back().runs.push_back(std::move(run));
    }
  }
  if (morsels.back().size == 0) morsels.pop_back();
  return morsels;
}

// The runs, which are sorted, merged in pairs and then in pairs of those.
void merge_runs(const Morsel& morsel, std::span<SortEntry> entries, Task& task) {
  std::vector<SortEntry*> starts{entries.data()};
  for (const auto& run : morsel.runs) {
    starts.push_back(std::ranges::copy(run->entries(), starts.back()).out);
  }
  const size_t count = morsel.runs.size();
  for (size_t step = 1; step < count; step *= 2) {
    task.wants_more();
    for (size_t i = 0; i + step < count; i += 2 * step) {
      std::inplace_merge(starts[i], starts[i + step], starts[std::min(i + 2 * step, count)]);
    }
  }
}

// Calls `visit` for each range of rows that `belong_together`.
void for_each_range(size_t rows, auto belong_together, auto visit) {
  for (uint32_t begin = 0, end = 1; begin < rows; begin = end++) {
    while (end < rows && belong_together(begin, end)) ++end;
    visit(RowRange{begin, end});
  }
}

// Gives the stored values in the window's order, and each row's peers.
Batch sorted_rows(Morsel morsel, const WindowPlan& plan, RowRange* peers, Task& task) {
  const size_t size = morsel.size;
  const auto memory = allocate<SortEntry>(size);
  const std::span entries(memory.get(), size);
  merge_runs(morsel, entries, task);
  for_each_range(
      size, [&](size_t a, size_t b) { return entries[a].ties_with(entries[b]); },
      [&](RowRange tied) { std::fill_n(peers + tied.begin, tied.size(), tied); });

  StringHeap strings;
  for (const auto& run : morsel.runs) strings.adopt(run->strings());
  const auto rows = allocate<std::byte*>(size);
  std::ranges::transform(entries, rows.get(), &SortEntry::row);
  const States payloads{{rows.get(), size}, SortEntry::payload_offset};
  Batch batch{{}, size};
  for (size_t i = 0; i < plan.sort.payload.field_count(); ++i) {
    task.wants_more();
    batch.columns.push_back(plan.sort.payload.read(i, payloads, strings.owner()));
  }
  return batch;
}

std::vector<RowRange> find_partitions(const Batch& sorted, const WindowPlan& plan) {
  const RowFormat& format = plan.partition;
  if (format.field_count() == 0) return {{0, static_cast<uint32_t>(sorted.size)}};
  const std::vector<Column> columns = plan.keys_in(sorted, format.field_count());
  RowBatch keys(format);
  keys.write(columns, Selection::all(sorted.size));
  std::vector<RowRange> partitions;
  for_each_range(
      sorted.size, [&](size_t a, size_t b) { return format.equal(keys[a], keys[b]); },
      [&](RowRange partition) { partitions.push_back(partition); });
  return partitions;
}

// The child's columns and the calls', for all of the morsel's rows.
Batch evaluate(Morsel morsel, const WindowPlan& plan, Task& task) {
  if (morsel.size > INT32_MAX) {
    throw Error("ARITHMETIC_OVERFLOW", "A window has too many rows to number them with an INT.");
  }
  const auto peers = allocate<RowRange>(morsel.size);
  const Batch sorted = sorted_rows(std::move(morsel), plan, peers.get(), task);
  const std::vector<RowRange> partitions = find_partitions(sorted, plan);
  Batch result = sorted;
  result.columns.resize(plan.input_width);
  for (const BoundWindowCall& call : plan.calls) {
    task.wants_more();
    result.columns.push_back(
        call.run({partitions, {peers.get(), sorted.size}}, sorted.columns, task));
  }
  return result;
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

void run_morsels(std::vector<Morsel> morsels, const WindowPlan& plan, Execution& execution,
                 Sink sink) {
  std::vector<SortedRun*> runs;
  for (const Morsel& morsel : morsels) {
    for (const auto& run : morsel.runs) runs.push_back(run.get());
  }
  execution.for_each_morsel(runs.size(), [&](Task&, size_t i) { runs[i]->sort(); });

  // One large partition would keep all that follows it on one thread.
  Batch only;
  execution.for_each_morsel(morsels.size(), [&](Task& task, size_t i) {
    Batch result = evaluate(std::move(morsels[i]), plan, task);
    if (morsels.size() > 1) return emit(result, 0, result.size, task, sink);
    only = std::move(result);
  });
  const size_t step = least_morsel_rows;
  execution.for_each_morsel((only.size + step - 1) / step, [&](Task& task, size_t i) {
    emit(only, i * step, std::min(only.size, (i + 1) * step), task, sink);
  });
}

}  // namespace

GRAFT_RULE_TO(RunWindow, Operator, .mandatory = true) {
  GRAFT_CASE((window), window = WindowExec.where()) {
    auto& execution = context.get<Execution>();
    return [plan = std::make_shared<const WindowPlan>(plan_window(*window, context)), &execution,
            input = execution.prepare(window->child)](Sink sink) {
      PerWorker<Buckets> buckets(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        buckets.of(task, *plan).add(task, batch, rows);
      });
      run_morsels(gather_morsels(buckets.all()), *plan, execution, sink);
    };
  };
}

}  // namespace graft
