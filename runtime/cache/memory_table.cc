#include "graft/runtime/cache/memory_table.h"

#include <mimalloc.h>

#include <mutex>
#include <numeric>
#include <utility>

#include "graft/runtime/cache/segment_scanner.h"
#include "graft/runtime/cache/staging.h"
#include "graft/runtime/cache/statistics.h"

namespace graft::cache {
namespace {

// A segment of this many rows gains nothing from being larger, and is not encoded again.
constexpr size_t settled_rows = size_t{1} << 22;

// Takes from the end the segments to encode again with `rows` new ones. Each that stays is over
// twice the size of the next, so there are O(log n), and a row is rewritten O(log n) times.
Segments take_small_segments(Segments& segments, size_t rows) {
  Segments taken;
  while (!segments.empty()) {
    const size_t last = segments.back()->shape.rows();
    if (last > 2 * rows || last >= settled_rows) break;
    rows += last;
    taken.insert(taken.begin(), std::move(segments.back()));
    segments.pop_back();
  }
  return taken;
}

class SegmentedTable final : public MemoryTable {
 public:
  SegmentedTable(Schema schema, Segments segments)
      : schema_(std::move(schema)), segments_(std::move(segments)), summaries_(schema_.size()) {}

  const Schema& schema() const override { return schema_; }

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<SegmentScanner>(segments_, request.columns, request.filters);
  }
  FilterSupport supports(const Expr& filter) const override {
    return is_range_filter(filter) ? FilterSupport::inexact : FilterSupport::unsupported;
  }

  std::optional<double> estimated_rows() const override {
    return static_cast<double>(count_rows(segments_));
  }
  ColumnStatistics statistics(uint32_t column) const override {
    Summary& summary = summaries_[column];
    std::call_once(summary.counted,
                   [&] { summary.statistics = column_statistics(segments_, column); });
    return summary.statistics;
  }
  Column sample(uint32_t column) const override {
    Summary& summary = summaries_[column];
    std::call_once(summary.sampled, [&] { summary.sample = column_sample(segments_, column); });
    return summary.sample;
  }

  std::shared_ptr<const MemoryTable> append(QueryRun& query) const override {
    Staging staging(schema_, query.execution());
    query.run([&](Task& task, const Batch& batch, Selection rows) {
      staging.add(task, Staging::Age::added, batch, rows);
    });
    Segments segments = segments_;
    if (staging.rows() > 0) {
      restage(take_small_segments(segments, staging.rows()), staging, query.execution());
      const bool is_large = staging.rows() >= settled_rows;
      segments.push_back(staging.finish());
      // Staging took several times the table's size, which is more than queries will use again.
      if (is_large) mi_collect(/*force=*/true);
    }
    return std::make_shared<SegmentedTable>(schema_, std::move(segments));
  }

 private:
  // Worked out on first use: a series of INSERTs needs none.
  struct Summary {
    std::once_flag counted;
    ColumnStatistics statistics;
    std::once_flag sampled;
    Column sample;
  };

  void restage(const Segments& segments, Staging& staging, Execution& execution) const {
    Ordinals columns(schema_.size());
    std::iota(columns.begin(), columns.end(), 0);
    const SegmentScanner scanner(segments, std::move(columns), {});
    execution.for_each_morsel(scanner.partitions(), [&](Task& task, size_t partition) {
      scanner.read(partition, [&](const Batch& batch) {
        staging.add(task, Staging::Age::existing, batch, Selection::all(batch.size));
        return true;
      });
    });
  }

  Schema schema_;
  Segments segments_;
  mutable std::vector<Summary> summaries_;
};

}  // namespace
}  // namespace graft::cache

namespace graft {

std::shared_ptr<const MemoryTable> MemoryTable::empty(Schema schema) {
  return std::make_shared<cache::SegmentedTable>(std::move(schema), cache::Segments{});
}

}  // namespace graft
