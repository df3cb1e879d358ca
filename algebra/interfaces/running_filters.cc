#include "graft/algebra/interfaces/running_filters.h"

#include <algorithm>
#include <utility>

namespace graft {

RunningFilters::RunningFilters(std::vector<Entry> entries, size_t restated)
    : entries_(std::move(entries)), restated_(restated) {}

bool RunningFilters::may_match(absl::FunctionRef<ColumnRange(uint32_t column)> range_of) const {
  return std::ranges::all_of(entries_, [&](const Entry& entry) {
    return entry.filter->may_match(range_of(entry.column));
  });
}

std::shared_ptr<const RunningFilters> RunningFilters::renumbered(
    absl::FunctionRef<std::optional<uint32_t>(uint32_t column)> number_of) const {
  std::vector<Entry> moved;
  for (const auto& [column, filter] : entries_) {
    if (const auto number = number_of(column)) moved.push_back({*number, filter});
  }
  if (moved.empty()) return nullptr;
  auto result = std::make_shared<RunningFilters>(std::move(moved));
  result->counts_ = counts_;
  return result;
}

void RunningFilters::count_skipped(std::string_view unit, uint64_t count) const {
  if (count == 0) return;
  const std::scoped_lock lock(counts_->mutex);
  counts_->by_unit[std::string(unit)] += count;
}

std::map<std::string, uint64_t> RunningFilters::skipped() const {
  const std::scoped_lock lock(counts_->mutex);
  return counts_->by_unit;
}

}  // namespace graft
