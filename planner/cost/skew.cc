#include "graft/planner/cost/skew.h"

#include <algorithm>
#include <span>

#include "graft/planner/cost/tables.h"

namespace graft::planner {
namespace {

using Common = Distribution::Common;

// The shares of the values that are left in a column.
struct Frequencies {
  // Without common values if the column is not skewed.
  Frequencies(const ColumnEstimate& column, double domain) {
    const Distribution* sample = distribution_of(column);
    if (!sample || sample->common.empty() || column.domain <= 1) return;
    if (column.range && !sample->positions.empty()) {
      const double inside = sample->count_between(column.range->min, column.range->max);
      if (inside == 0) return;
      const auto& all = sample->common;
      common = {std::ranges::lower_bound(all, column.range->min, {}, &Common::label),
                std::ranges::upper_bound(all, column.range->max, {}, &Common::label)};
      scale = static_cast<double>(sample->positions.size()) / inside;
    } else if (column.domain < column.source->whole().domain / 2) {
      return;  // There is no telling which of them a filter has left.
    } else {
      common = sample->common;
    }
    double left = 1;
    for (const Common& value : common) left -= value.share * scale;
    other = std::max(left, 1e-3) / std::max(1.0, domain - static_cast<double>(common.size()));
  }

  const Common* find(double label) const {
    const auto found = std::ranges::lower_bound(common, label, {}, &Common::label);
    return found != common.end() && found->label == label ? &*found : nullptr;
  }
  double of(double label) const {
    const Common* found = find(label);
    return found ? found->share * scale : other;
  }

  std::span<const Common> common;
  double scale = 1;  // from shares of the table to those of the column's range
  double other = 0;  // the share of each value that is not common
};

bool repeats(const ColumnEstimate& column) {
  return column.source && column.source->whole().domain < 0.9 * column.source->whole().table_rows;
}

}  // namespace

std::optional<double> skewed_share(const ColumnEstimate& column, const Value& value) {
  if (!repeats(column) || value.is_null()) return std::nullopt;
  const Frequencies frequencies(column, column.domain);
  if (frequencies.common.empty()) return std::nullopt;
  return frequencies.of(label_of(value));
}

double match_factor(const ColumnEstimate& left, const ColumnEstimate& right) {
  if (!repeats(left) || !repeats(right)) return 1;
  const double domain = std::max(left.domain, right.domain);
  const Frequencies a(left, domain);
  if (a.common.empty()) return 1;
  const Frequencies b(right, domain);
  if (b.common.empty()) return 1;

  double chance = 0;
  double others = domain - static_cast<double>(a.common.size());
  for (const Common& value : a.common) chance += value.share * a.scale * b.of(value.label);
  for (const Common& value : b.common) {
    if (a.find(value.label)) continue;
    chance += value.share * b.scale * a.other;
    --others;
  }
  return std::min(1.0, chance + std::max(0.0, others) * a.other * b.other) * domain;
}

}  // namespace graft::planner
