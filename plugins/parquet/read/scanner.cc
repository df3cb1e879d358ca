// Filters skip row groups and pages by their statistics, and then rows. The other columns are
// decoded only for the rows that pass, and decompressed only for pages in which one does.

#include "graft/plugins/parquet/read/scanner.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/workers.h"
#include "graft/plugins/parquet/read/column_reader.h"
#include "graft/plugins/parquet/read/statistics.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft::parquet_source {
namespace {

constexpr size_t min_cut_rows = 1 << 18;

// The place of `value` in `list`, to which it is added if need be.
uint32_t place_in(Ordinals& list, uint32_t value) {
  const auto place = static_cast<uint32_t>(std::ranges::find(list, value) - list.begin());
  if (place == list.size()) list.push_back(value);
  return place;
}

// The filter over a batch of just `columns`, to which it adds those that it reads.
Expr renumbered(const Expr& filter, Ordinals& columns) {
  return filter.transform(GRAFT_CASES {
    GRAFT_CASE((index, type), InputColumn(index, type)) {
      return InputColumn(place_in(columns, index), type);
    };
  });
}

// The filters on the same columns, which the scan applies together.
struct RowTest {
  Ordinals columns;
  Interpreter condition;
};

std::vector<RowTest> row_tests(const Exprs& filters, Context& context) {
  std::map<Ordinals, Exprs> by_columns;
  for (const Expr& filter : filters) {
    Ordinals columns;
    const Expr test = renumbered(filter, columns);
    by_columns[columns].push_back(test);
  }
  std::vector<RowTest> tests;
  for (const auto& [columns, all] : by_columns) {
    tests.push_back({columns, Interpreter(conjunction(all), context)});
  }
  return tests;
}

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
    tests_ = row_tests(exact, request.context);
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
      ranges = rows_to_read(group, bindings_[place], range_filters_);
      for (const Binding& column : bindings_[place]) readers.emplace_back(column, group);
    });
    for (const auto [begin, end] : ranges) {
      RowRange rows{std::max(begin, share.begin), std::min(end, share.end)};
      while (rows.begin < rows.end) {
        Batch batch;
        reading(file.path(), [&] { batch = next_batch(readers, rows); });
        if (batch.size > 0 && !emit(batch)) return;
      }
    }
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
          if (!std::ranges::all_of(range_filters_, may_pass)) continue;
          by_file[place].push_back({place, number, {0, static_cast<size_t>(group->num_rows())}});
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

    std::vector<Column> columns(readers.size());
    RowBuffer passed;
    Selection chosen = Selection::all(count);
    for (const RowTest& test : tests_) {
      Batch input{{}, count};
      for (const uint32_t i : test.columns) {
        if (!columns[i]) columns[i] = readers[i].read(first, count, Selection::all(count));
        input.columns.push_back(columns[i]);
      }
      chosen = test.condition.select(input, chosen, passed.rows);
      if (chosen.size == 0) return {};
    }
    if (chosen.size == count) chosen = Selection::all(count);

    Batch batch{{}, chosen.size};
    std::vector<Column> taken(readers.size());
    for (const uint32_t i : given_) {
      if (!taken[i])
        taken[i] = columns[i] ? take(columns[i], chosen) : readers[i].read(first, count, chosen);
      batch.columns.push_back(taken[i]);
    }
    return batch;
  }

  std::vector<KnownFile> files_;
  // Of each file, for the columns that the scan uses. What follows numbers columns as these do.
  std::vector<std::vector<Binding>> bindings_;
  Ordinals given_;
  Exprs range_filters_;
  std::vector<RowTest> tests_;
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
