#include "graft/runtime/cache/segment_scanner.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/runtime/cache/field_filters.h"

namespace graft::cache {
namespace {

// Trying a filter on a range takes time in its size, whereas a long IN list is one look-up a row.
constexpr size_t max_filter_nodes_per_batch = 32;

bool is_small(const Expr& filter) {
  size_t nodes = 0;
  return walk(filter, [&](const Tree&) {
    return ++nodes > max_filter_nodes_per_batch ? Next::stop : Next::descend;
  });
}

// The filters that are worth trying on parts of a zone; nothing if one rules out all of it.
std::optional<Exprs> narrow(const Exprs& filters,
                            absl::FunctionRef<const Zone&(uint32_t)> zone_of) {
  Exprs undecided;
  for (const Expr& filter : filters) {
    if (may_match(filter, [&](uint32_t column) { return zone_of(column).every; })) continue;
    if (!may_match(filter, [&](uint32_t column) { return zone_of(column).any; }))
      return std::nullopt;
    undecided.push_back(filter);
  }
  return undecided;
}

// The running filters themselves say more than their conditions, and are quicker to ask.
Exprs planned_filters(const ScanRequest& request) {
  Exprs filters = request.filters;
  if (request.running_filters) filters.resize(filters.size() - request.running_filters->restated());
  return filters;
}

bool has_compressed_text(const StoredColumn& column) {
  const auto is_compressed = [](const Column& batch) { return !batch; };
  return (column.type.storage() == Storage::string && column.dictionary_size == 0 &&
          std::ranges::any_of(column.batches, is_compressed)) ||
         std::ranges::any_of(column.fields, has_compressed_text);
}

// The operands of `column = 'text'` or `startswith(column, 'text')`. Else absent ones.
std::pair<Expr, Expr> as_prefix_test(const Expr& filter) {
  if (!filter.is(EqualTo) && !filter.is(StartsWith)) return {};
  const Exprs sides = filter.children();
  const auto* text = sides[1].as(Literal);
  const bool fits = sides[0].is(InputColumn) && type_of(sides[0]) == DataType(TypeId::string) &&
                    text && !text->value.is_null();
  return fits ? std::pair(sides[0], sides[1]) : std::pair<Expr, Expr>();
}

// The rows of a batch that may pass the filters, as far as its compressed text tells.
Selection candidates_in(const Segment& segment, size_t number, const Exprs& filters,
                        uint32_t* out) {
  const Selection all = Selection::all(segment.shape.rows_in(number));
  Selection rows = all;
  for (const Expr& filter : filters) {
    const auto [column, prefix] = as_prefix_test(filter);
    if (!column) continue;
    if (const auto& text = segment.ranged[column.as(InputColumn)->index]->compressed[number]) {
      rows = text->may_start_with(prefix.as(Literal)->value.bytes(), rows, out);
    }
  }
  return rows.size > all.size / 2 ? all : rows;
}

}  // namespace

SegmentScanner::SegmentScanner(Segments segments, const ScanRequest& request, const Schema& schema)
    : SegmentScanner(std::move(segments), request.columns,
                     with_fields_as_columns(planned_filters(request), schema), request.types) {
  running_ = request.running_filters;
  const auto is_costly = [&](uint32_t column) {
    return std::ranges::any_of(segments_, [&](const auto& segment) {
      return has_compressed_text(segment->columns[column]);
    });
  };
  if (std::ranges::none_of(columns_, is_costly)) return;

  // The operators above test these again, so none is tried here on the text itself.
  const auto cheap_place = [&](uint32_t column) -> std::optional<uint32_t> {
    const auto found = std::ranges::find(columns_, column);
    if (found == columns_.end() || schema[column].type.is_nested() || is_costly(column)) return {};
    return found - columns_.begin();
  };
  Exprs tests;
  for (const Expr& filter : planned_filters(request)) {
    const auto is_cheap = [&](const auto& column) {
      return cheap_place(column->index).has_value();
    };
    if (has_fast_filter(filter) && std::ranges::all_of(collect(filter, InputColumn), is_cheap)) {
      tests.push_back(renumbered(filter, columns_));
    }
  }
  auto running = running_ ? running_->renumbered(cheap_place) : nullptr;
  if (tests.empty() && !running) return;
  Ordinals all(columns_.size());
  std::iota(all.begin(), all.end(), 0);
  sieve_ = std::make_unique<Sieve>(std::move(all), tests, std::move(running), request.context);
}

SegmentScanner::SegmentScanner(Segments segments, Ordinals wanted, const Exprs& pushed,
                               std::vector<DataType> types)
    : segments_(std::move(segments)), columns_(std::move(wanted)), types_(std::move(types)) {
  for (const auto& segment : segments_) {
    const auto& columns = segment->ranged;
    const auto filters =
        narrow(pushed, [&](uint32_t column) -> auto& { return columns[column]->zone; });
    if (!filters) continue;
    for (size_t number = 0; number < segment->shape.partitions(); ++number) {
      auto rest = narrow(*filters, [&](uint32_t column) -> auto& {
        return columns[column]->partition_zones[number];
      });
      if (!rest) continue;
      std::erase_if(*rest, std::not_fn(is_small));
      partitions_.push_back({segment.get(), number, std::move(*rest)});
    }
  }
}

Column SegmentScanner::read_column(const Segment& segment, size_t number, uint32_t place,
                                   Selection rows) const {
  const StoredColumn& column = segment.columns[columns_[place]];
  if (rows.rows && !column.batches[number]) return column.compressed[number]->expand_rows(rows);
  Column whole = column.batch(number, types_.empty() ? column.type : types_[place]);
  return rows.rows ? take(whole, rows) : whole;
}

void SegmentScanner::read(size_t index, Emit emit) const {
  const Partition& partition = partitions_[index];
  const Segment& segment = *partition.segment;
  const auto zone_of = [&](uint32_t column) {
    return segment.columns[column].partition_zones[partition.number].any;
  };
  const bool is_unwanted = running_ && !running_->may_match(zone_of);
  size_t skipped = 0;
  Batch batch;
  RowBuffer found;
  RowBuffer chosen;
  for (const size_t number : segment.shape.batches_in(partition.number)) {
    const auto range_of = [&](uint32_t column) {
      return segment.ranged[column]->batch_ranges[number];
    };
    const Selection all = Selection::all(segment.shape.rows_in(number));
    if (is_unwanted || (running_ && !running_->may_match(range_of))) {
      skipped += all.size;
      continue;
    }
    const auto matches = [&](const Expr& filter) { return may_match(filter, range_of); };
    if (!std::ranges::all_of(partition.filters, matches)) continue;

    const Selection candidates = candidates_in(segment, number, partition.filters, found.rows);
    if (candidates.size == 0) continue;
    const auto column = [&](uint32_t place, Selection rows) {
      if (!candidates.rows) return read_column(segment, number, place, rows);
      for (size_t i = 0; i < rows.size; ++i) chosen.rows[i] = candidates.rows[rows[i]];
      return read_column(segment, number, place, {chosen.rows, rows.size});
    };
    if (sieve_) {
      batch = sieve_->sift(candidates.size, column);
    } else {
      batch.size = candidates.size;
      batch.columns.resize(columns_.size());
      for (uint32_t i = 0; i < columns_.size(); ++i) {
        batch.columns[i] = column(i, Selection::all(batch.size));
      }
    }
    if (batch.size != 0 && !emit(batch)) break;
  }
  if (running_) running_->count_skipped("rows", skipped);
}

}  // namespace graft::cache
