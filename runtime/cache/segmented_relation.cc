#include "graft/runtime/cache/segmented_relation.h"

#include <algorithm>
#include <utility>

#include "graft/algebra/data/reclaimer.h"
#include "graft/runtime/cache/field_filters.h"
#include "graft/runtime/cache/statistics.h"
#include "graft/runtime/cache/unique_columns.h"

namespace graft::cache {

SegmentedRelation::SegmentedRelation(Schema schema)
    : schema_(std::move(schema)),
      has_nested_columns_(std::ranges::any_of(schema_, &DataType::is_nested, &Field::type)),
      summaries_(schema_.size()) {}

FilterSupport SegmentedRelation::supports(const Expr& filter) const {
  const Expr test = has_nested_columns_ ? with_fields_as_columns({filter}, schema_)[0] : filter;
  return is_range_filter(test) ? FilterSupport::inexact : FilterSupport::unsupported;
}

ColumnStatistics SegmentedRelation::statistics(uint32_t column) const {
  Summary& summary = summaries_[column];
  const std::scoped_lock lock(summary.mutex);
  if (summary.statistics) return *summary.statistics;
  const auto segments = all_segments();
  return segments ? summary.statistics.emplace(column_statistics(*segments, column))
                  : ColumnStatistics{};
}

Column SegmentedRelation::sample(uint32_t column) const {
  Summary& summary = summaries_[column];
  const std::scoped_lock lock(summary.mutex);
  if (summary.sample) return summary.sample;
  const auto segments = all_segments();
  return summary.sample = segments ? column_sample(*segments, column) : nullptr;
}

std::vector<Ordinals> SegmentedRelation::keys() const {
  const std::scoped_lock lock(keys_mutex_);
  if (!keys_) {
    if (const auto segments = all_segments()) fits([&] { keys_ = unique_columns(*segments); });
  }
  return keys_.value_or(std::vector<Ordinals>());
}

}  // namespace graft::cache
