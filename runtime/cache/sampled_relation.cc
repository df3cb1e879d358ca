#include "graft/runtime/cache/sampled_relation.h"

#include <algorithm>
#include <vector>

#include "graft/runtime/cache/statistics.h"

namespace graft::cache {
namespace {

template <class T>
ColumnStatistics statistics_of(const ColumnData& sample, double rows) {
  std::vector<T> values;
  for (size_t row = 0; row < sample.size; ++row) {
    if (!sample.is_null(row)) values.push_back(sample.slots<T>()[row]);
  }
  if (values.empty()) return {};
  const auto less = [](const T& a, const T& b) { return compare_slots(a, b) < 0; };
  std::ranges::sort(values, less);
  double seen = 0;
  double seen_once = 0;
  for (auto run = values.begin(), end = run; run != values.end(); run = end, ++seen) {
    end = std::upper_bound(run, values.end(), *run, less);
    seen_once += end - run == 1 ? 1 : 0;
  }

  const auto count = static_cast<double>(values.size());
  const double sampled_share = static_cast<double>(sample.size) / rows;
  ColumnStatistics statistics{.min = slot_value(sample.type, values.front()),
                              .max = slot_value(sample.type, values.back()),
                              .nulls = rows - count / sampled_share};
  // Haas and Stokes (1998). With no value seen twice, the range of a key says more.
  if (seen_once < count || sampled_share == 1) {
    statistics.distinct = count * seen / (count - seen_once + seen_once * sampled_share);
  }
  return statistics;
}

}  // namespace

ColumnStatistics SampledRelation::statistics(uint32_t column) const {
  return schema()[column].type.is_nested() ? ColumnStatistics{} : summary(column).statistics;
}

Column SampledRelation::sample(uint32_t column) const { return summary(column).sample; }

SampledRelation::Summary SampledRelation::summary(uint32_t column) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, added] = summaries_.try_emplace(column);
  Summary& summary = entry->second;
  if (!added) return summary;

  const double rows = estimated_rows().value_or(0);
  const DataType type = schema()[column].type;
  try {
    ColumnBuilder values(type);
    read_rows(column, sampled_rows(static_cast<size_t>(rows)), values);
    summary.sample = values.finish();
  } catch (const std::exception&) {
    return summary;  // The query may never come to the row at fault.
  }
  if (type.is_nested()) return summary;
  summary.statistics = with_slot_type(
      type.storage(), [&]<class T>(T) { return statistics_of<T>(*summary.sample, rows); });
  return summary;
}

}  // namespace graft::cache
