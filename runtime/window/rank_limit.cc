// Each worker remembers the keys of the best rows that it has seen in each partition, and passes on
// only the rows that can still be among them.

#include "graft/algebra/plans/rank_limit.h"

#include <bit>

#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/rows/row_format.h"
#include "graft/runtime/sort/cutoff.h"
#include "graft/runtime/sort/pieces.h"
#include "graft/runtime/sort/stored_values.h"
#include "graft/runtime/window/rank_limit.h"

namespace graft {
namespace {

// With more keys than this to remember, the window's own sort is the faster.
constexpr size_t max_remembered_rows = 16 * batch_capacity;

struct RankLimit {
  SortKeys keys;  // key i is column i
  size_t partition_keys;
  RowFormat partition;
  Ranking ranking;
  uint64_t count;

  std::span<const SortKey> order() const { return std::span(keys).subspan(partition_keys); }
};

// For each partition that has enough rows, the keys of the last that is wanted.
class PartitionCutoffs {
 public:
  PartitionCutoffs(const RankLimit& limit, Batch lasts)
      : limit_(limit),
        lasts_(std::move(lasts)),
        partitions_(limit.partition),
        probes_(limit.partition),
        slots_(std::bit_ceil(4 * lasts_.size), none) {
    for (Column& column : lasts_.columns) column = flatten(column);
    if (limit.partition_keys == 0) return;
    partitions_.write(lasts_.columns, Selection::all(lasts_.size));
    partitions_.hash();
    for (uint32_t i = 0; i < lasts_.size; ++i) slot_of(partitions_, i) = i;
  }

  // The rows that are not past their partition's cutoff.
  Selection select(const Batch& keys, Selection rows, uint32_t* out) {
    Cutoffs cutoffs{.values = std::span(lasts_.columns).subspan(limit_.partition_keys),
                    .keep_ties = limit_.ranking != Ranking::row_number};
    if (limit_.partition_keys == 0)
      return rows_before(keys.columns, limit_.order(), rows, cutoffs, out);

    probes_.write(keys.columns, rows);
    probes_.hash();
    size_t bounded = 0;
    size_t free = 0;
    for (size_t i = 0; i < rows.size; ++i) {
      const uint32_t row = bounded_.rows[bounded] = free_.rows[free] = rows[i];
      cutoff_of_.rows[row] = slot_of(probes_, i);
      ++(cutoff_of_.rows[row] == none ? free : bounded);
    }
    if (bounded == 0) return rows;
    cutoffs.of_row = cutoff_of_.rows;
    const Selection kept =
        rows_before(keys.columns, limit_.order(), {bounded_.rows, bounded}, cutoffs, bounded_.rows);
    std::merge(kept.rows, kept.rows + kept.size, free_.rows, free_.rows + free, out);
    return {out, kept.size + free};
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  uint32_t& slot_of(const RowBatch& keys, size_t row) {
    for (uint64_t at = keys.hashes()[row];; ++at) {
      uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == none || limit_.partition.equal(partitions_[slot], keys[row])) return slot;
    }
  }

  const RankLimit& limit_;
  Batch lasts_;
  RowBatch partitions_;
  RowBatch probes_;
  std::vector<uint32_t> slots_;
  RowBuffer cutoff_of_;
  RowBuffer bounded_;
  RowBuffer free_;
};

class Contenders {
 public:
  explicit Contenders(const RankLimit& limit) : limit_(limit) {}

  bool has_given_up() const { return has_given_up_; }

  // Those of the rows that can still be among the first. It lasts until the next call.
  Selection select(const Batch& keys, Selection rows) {
    // Put off until now, so that an input of one batch pays nothing.
    if (added_ > 0 && added_ >= best_) choose_best();
    seen_ += rows.size;
    if (cutoffs_) rows = cutoffs_->select(keys, rows, passed_.rows);
    if (rows.size != 0) pieces_.push_back(Piece::all_of(held(keys, rows)));
    added_ += rows.size;
    passed_rows_ += rows.size;
    has_given_up_ = best_ > max_remembered_rows ||
                    (passed_rows_ > 2 * max_remembered_rows && passed_rows_ > seen_ / 2);
    return rows;
  }

 private:
  void choose_best() {
    const Batch all = joined(pieces_);
    const RowOrder order =
        order_rows(all, limit_.keys, {.breaks = true, .partition_keys = limit_.partition_keys});
    std::vector<uint32_t> best;
    std::vector<uint32_t> lasts;
    for (uint64_t i = 0, counted = 0; i < all.size; ++i) {
      const Break step = order.breaks.get()[i];
      if (step == Break::partition) counted = 0;
      if (counted == limit_.count || (step == Break::none && limit_.ranking == Ranking::dense_rank))
        continue;
      best.push_back(order.rows.get()[i]);
      if (++counted == limit_.count) lasts.push_back(best.back());
    }
    best_ = best.size();
    added_ = 0;
    pieces_ = {Piece::all_of(detached(all, {best.data(), best.size()}))};
    if (!lasts.empty()) cutoffs_.emplace(limit_, detached(all, {lasts.data(), lasts.size()}));
  }

  const RankLimit& limit_;
  Pieces pieces_;  // the best rows so far, and those added since
  size_t best_ = 0;
  size_t added_ = 0;
  size_t seen_ = 0;
  size_t passed_rows_ = 0;
  bool has_given_up_ = false;
  std::optional<PartitionCutoffs> cutoffs_;
  RowBuffer passed_;
};

}  // namespace

// RunRankLimit: drops the rows that cannot rank high enough in their partition.
GRAFT_RULE_TO(RunRankLimit, Operator, .mandatory = true) {
  GRAFT_CASE((partition, order, ranking, count, child),
             RankLimitExec(partition, order, ranking, count, child)) {
    auto& execution = context.get<Execution>();
    if (count == 0 || order.empty()) return execution.prepare(child);
    StoredValues stored({});
    SortKeys keys = stored.keys(partition, order);
    Exprs values;
    for (SortKey& key : keys)
      values.push_back(stored.values()[std::exchange(key.column, values.size())]);
    Schema schema;
    for (const Expr& key : partition) schema.push_back({"", type_of(key), nullable(key)});
    const RankLimit limit{keys, partition.size(), RowFormat(schema, RowFormat::Use::group_key),
                          ranking, count};
    const Projection keys_of(values, output_of(child), context);

    return [limit, keys_of, &execution, input = execution.prepare(child)](Sink sink) {
      PerWorker<Contenders> locals(execution);
      PerWorker<RowBuffer> buffers(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        Contenders& contenders = locals.of(task, limit);
        if (contenders.has_given_up()) return sink(task, batch, rows);
        const auto [computed, selection] = keys_of(task, batch, rows);
        Selection kept = contenders.select(computed, selection);
        if (kept.size == rows.size) return sink(task, batch, rows);
        if (selection.rows != rows.rows) {
          uint32_t* out = buffers.of(task).rows;
          for (size_t i = 0; i < kept.size; ++i) out[i] = rows[kept[i]];
          kept.rows = out;
        }
        if (kept.size != 0) sink(task, batch, kept);
      });
    };
  };
}

}  // namespace graft
