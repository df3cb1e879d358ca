#include "graft/runtime/cache/segment_scanner.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "graft/trees/walk.h"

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

}  // namespace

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

void SegmentScanner::read(size_t index, Emit emit) const {
  const Partition& partition = partitions_[index];
  const Segment& segment = *partition.segment;
  Batch batch{std::vector<Column>(columns_.size())};
  for (const size_t number : segment.shape.batches_in(partition.number)) {
    const auto range_of = [&](uint32_t column) {
      return segment.ranged[column]->batch_ranges[number];
    };
    const auto matches = [&](const Expr& filter) { return may_match(filter, range_of); };
    if (!std::ranges::all_of(partition.filters, matches)) continue;

    batch.size = segment.shape.rows_in(number);
    for (size_t i = 0; i < columns_.size(); ++i) {
      const StoredColumn& column = segment.columns[columns_[i]];
      batch.columns[i] = column.batch(number, types_.empty() ? column.type : types_[i]);
    }
    if (!emit(batch)) return;
  }
}

}  // namespace graft::cache
