#include "graft/planner/cost/groups.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "graft/planner/cost/columns.h"
#include "graft/planner/cost/tables.h"

namespace graft::planner {
namespace {

// The others would hardly tell more rows apart.
constexpr size_t most_sampled_keys = 8;

// For keys from one table, the one with the most values first: into how many groups the others
// split each of its values. That is 1 for a city and its country.
double splits(std::span<const ColumnEstimate> keys) {
  const ColumnEstimate& widest = keys[0].source->whole();
  const double most = std::max(1.0, widest.table_rows / widest.domain);
  if (most < 3) return most;
  absl::InlinedVector<const Distribution*, most_sampled_keys> samples;
  for (const ColumnEstimate& key : keys.first(std::min(keys.size(), most_sampled_keys))) {
    samples.push_back(distribution_of(key));
    if (!samples.back()) return most;
  }
  const auto together = sampled_combinations(samples);
  const auto alone = together ? sampled_combinations({samples.data(), 1}) : std::nullopt;
  return alone ? std::clamp(*together / *alone, 1.0, most) : most;
}

}  // namespace

double count_groups(std::vector<ColumnEstimate> keys, double rows) {
  std::erase_if(keys, [](const ColumnEstimate& key) { return key.distinct <= 1; });
  if (keys.size() < 2) return keys.empty() ? 1 : std::min(rows, keys[0].distinct);
  std::ranges::sort(keys, std::greater(), [](const ColumnEstimate& key) {
    return std::tuple(table_of(key), key.source ? key.source->whole().domain : 0, key.distinct);
  });

  // The keys of each table become one.
  std::vector<ColumnEstimate> merged;
  double most_of_one = 1;
  for (auto first = keys.begin(), end = first; first != keys.end(); first = end) {
    const ColumnId table = table_of(*first);
    end = std::find_if(first + 1, keys.end(),
                       [&](const auto& key) { return table == 0 || table_of(key) != table; });
    double& distinct = merged.emplace_back(*first).distinct;
    if (const std::span own(first, end); own.size() > 1) {
      distinct = std::min(combinations(own, &ColumnEstimate::distinct), distinct * splits(own));
      for (const ColumnEstimate& key : own) distinct = std::max(distinct, key.distinct);
    }
    most_of_one = std::max(most_of_one, distinct);
  }
  // Rows that fall on the combinations at random leave some of them out.
  const double possible = combinations(merged, &ColumnEstimate::distinct);
  return std::min(rows, std::max(most_of_one, -possible * std::expm1(-rows / possible)));
}

}  // namespace graft::planner
