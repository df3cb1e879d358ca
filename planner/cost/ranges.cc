#include "graft/planner/cost/ranges.h"

#include "graft/planner/cost/tables.h"

namespace graft::planner {
namespace {

constexpr double longest_stretch = 0.6;
// With fewer of the sample's values in a range, they say nothing of its parts.
constexpr double least_sampled_values = 16;

double width_of(const ColumnEstimate::Range& range) { return range.max - range.min + range.step; }

}  // namespace

double narrow(ColumnEstimate& column, double min, double max) {
  if (!column.range) return 1;
  const ColumnEstimate::Range before = *column.range;
  if (min <= before.min && max >= before.max) return 1;
  ColumnEstimate::Range& after = *column.range;
  after.min = std::max(min, before.min);
  after.max = std::min(max, before.max);

  const bool is_empty = after.max < after.min;
  const double of_width = is_empty ? 0 : width_of(after) / width_of(before);
  const double of_one_value = 1 / std::max(1.0, column.domain);
  double of_rows = std::max(of_width, of_one_value);
  if (const Distribution* sample = distribution_of(column); sample && !is_empty) {
    const double values = sample->count_between(before.min, before.max);
    if (values >= least_sampled_values) {
      of_rows = believed_share(sample->count_between(after.min, after.max), values, of_rows);
    }
  }
  // Where rows are many, either the values lie close together, or each has many rows.
  double domain = column.domain * std::max(of_width, of_rows);
  after.max = std::max(after.min, after.max);
  if (after.step > 0) domain = std::min(domain, width_of(after) / after.step);
  column.distinct = std::max(1.0, column.distinct * domain / column.domain);
  column.domain = std::max(1.0, domain);
  return of_rows;
}

bool Stretch::is_short(size_t sample_rows) const {
  const size_t last = std::min(end, sample_rows);
  // Two tests that the sample never meets together say nothing of where the table does.
  return begin <= last &&
         static_cast<double>(last - begin) < longest_stretch * static_cast<double>(sample_rows);
}

std::optional<Stretch> stretch_of(const ColumnEstimate& column) {
  if (!column.source || !column.range) return std::nullopt;
  const auto& whole = column.source->whole().range;
  if (!whole || width_of(*column.range) >= longest_stretch * width_of(*whole)) return std::nullopt;
  const Distribution* sample = distribution_of(column);
  if (!sample || !sample->ascending) return std::nullopt;
  const std::vector<double>& values = sample->positions;
  return Stretch{
      static_cast<size_t>(std::ranges::lower_bound(values, column.range->min) - values.begin()),
      static_cast<size_t>(std::ranges::upper_bound(values, column.range->max) - values.begin())};
}

void confine(ColumnEstimate& column, Stretch stretch) {
  const Distribution* sample = column.range ? distribution_of(column) : nullptr;
  if (!sample || !sample->ascending) return;
  const std::vector<double>& values = sample->positions;
  if (!stretch.is_short(values.size())) return;
  const double distinct = column.distinct;
  narrow(column, stretch.begin > 0 ? values[stretch.begin - 1] : column.range->min,
         stretch.end < values.size() ? values[stretch.end] : column.range->max);
  column.distinct = std::min(distinct, column.domain);
}

}  // namespace graft::planner
