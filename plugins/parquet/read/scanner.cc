// Filters skip row groups and pages by their statistics, and then rows. The other columns are
// decoded only for the rows that pass, and decompressed only for pages in which one does.

#include "graft/plugins/parquet/read/scanner.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/parquet/read/column_reader.h"
#include "graft/plugins/parquet/read/statistics.h"
#include "graft/runtime/operators/sieve.h"

namespace graft::parquet_source {
namespace {

constexpr size_t min_cut_rows = 1 << 18;

class ParquetScanner final : public FileScanner {
 public:
  ParquetScanner(std::vector<KnownFile> files, const Schema& schema, const ScanRequest& request)
      : files_(std::move(files)), bindings_(files_.size()) {
    Ordinals used;
    for (const uint32_t column : request.columns) given_.push_back(place_in(used, column));
    Exprs exact;
    for (const Expr& pushed : request.filters) {
      const Expr filter = renumbered(pushed, used);
      if (is_range_filter(filter)) range_filters_.push_back(filter);
      if (support_for(pushed) == FilterSupport::exact) exact.push_back(filter);
    }
    if (request.running_filters) {
      running_ = request.running_filters->renumbered(
          [&](uint32_t column) { return place_in(used, column); });
    }
    sieve_ = std::make_unique<Sieve>(given_, exact, running_, request.context);
    Schema wanted;
    for (const uint32_t column : used) wanted.push_back(schema[column]);
    for (size_t i = 0; i < request.types.size(); ++i) wanted[given_[i]].type = request.types[i];
    find_partitions(wanted, workers_in(request.context));
  }

  size_t partitions() const override { return partitions_.size(); }
  size_t file_of(size_t partition) const override { return partitions_[partition].file; }

  void read(size_t partition, Emit emit) const override {
    const auto [place, number, share] = partitions_[partition];
    const auto& [file, footer] = files_[place];
    const auto input = file.open();
    const RowGroup group{*input, *footer->metadata, footer->metadata->RowGroup(number)};
    std::vector<RowRange> ranges;
    std::deque<ColumnReader> readers;
    reading(file.path(), [&] {
      ranges = rows_to_read(group, bindings_[place], range_filters_, running_.get());
      if (ranges.empty()) return;
      for (const Binding& column : bindings_[place]) readers.emplace_back(column, group);
    });
    size_t unread = share.end - share.begin;
    for (const auto [begin, end] : ranges) {
      RowRange rows{std::max(begin, share.begin), std::min(end, share.end)};
      unread -= rows.end - std::min(rows.begin, rows.end);
      while (rows.begin < rows.end) {
        Batch batch;
        reading(file.path(), [&] { batch = next_batch(readers, rows); });
        if (batch.size > 0 && !emit(batch)) return;
      }
    }
    if (running_) running_->count_skipped("rows", unread);
  }

 private:
  struct Partition {
    size_t file;
    int row_group;
    RowRange rows;
  };

  void find_partitions(const Schema& wanted, const Workers& workers) {
    std::vector<std::vector<Partition>> by_file(files_.size());
    workers.for_each(files_.size(), [&](size_t place, size_t /*worker*/) {
      const auto& [file, footer] = files_[place];
      const auto& columns = bindings_[place] = bind_schema(wanted, *footer, file.path());
      reading(file.path(), [&] {
        for (int number = 0; number < footer->metadata->num_row_groups(); ++number) {
          const auto group = footer->metadata->RowGroup(number);
          if (group->num_rows() < 0) throw std::range_error("a row group's size is negative");
          const auto range_of = [&](uint32_t column) { return range_in(*group, columns[column]); };
          const auto may_pass = [&](const Expr& filter) { return may_match(filter, range_of); };
          if (std::ranges::all_of(range_filters_, may_pass)) {
            by_file[place].push_back({place, number, {0, static_cast<size_t>(group->num_rows())}});
          } else if (running_) {
            running_->count_skipped("row groups", 1);
          }
        }
      });
    });
    size_t rows = 0;
    for (const Partition& group : std::views::join(by_file)) rows += group.rows.end;
    // A row group is cut only to keep threads busy, as each piece passes the pages before it.
    const size_t fair_share = std::max(rows / workers.size(), min_cut_rows);
    for (const auto& [file, number, whole] : std::views::join(by_file)) {
      const size_t pieces = std::max<size_t>((whole.end + fair_share / 2) / fair_share, 1);
      const size_t step = whole.end / pieces + 1;
      for (size_t begin = 0; begin < whole.end; begin += step) {
        partitions_.push_back({file, number, {begin, std::min(begin + step, whole.end)}});
      }
    }
  }

  // Takes some rows off the start of `rows`. It is empty if none of them passes.
  Batch next_batch(std::deque<ColumnReader>& readers, RowRange& rows) const {
    const size_t first = rows.begin;
    size_t count = std::min(batch_capacity, rows.end - first);
    for (ColumnReader& reader : readers) count = std::min(count, reader.rows_at_hand(first));
    rows.begin += count;
    return sieve_->sift(count, [&](uint32_t column, Selection chosen) {
      return readers[column].read(first, count, chosen);
    });
  }

  std::vector<KnownFile> files_;
  // Of each file, for the columns that the scan uses. What follows numbers columns as these do.
  std::vector<std::vector<Binding>> bindings_;
  Ordinals given_;
  Exprs range_filters_;
  std::shared_ptr<const RunningFilters> running_;
  std::unique_ptr<Sieve> sieve_;
  std::vector<Partition> partitions_;
};

}  // namespace

// Other filters run faster in compiled code.
FilterSupport support_for(const Expr& filter) {
  const auto is_nested = [](const auto& column) { return column->type.is_nested(); };
  const bool is_flat = std::ranges::none_of(collect(filter, InputColumn), is_nested);
  if (is_flat && has_fast_filter(filter)) return FilterSupport::exact;
  return is_range_filter(filter) ? FilterSupport::inexact : FilterSupport::unsupported;
}

std::unique_ptr<FileScanner> scan_files(std::vector<KnownFile> files, const Schema& schema,
                                        const ScanRequest& request) {
  return std::make_unique<ParquetScanner>(std::move(files), schema, request);
}

}  // namespace graft::parquet_source
