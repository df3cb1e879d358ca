#include "graft/runtime/aggregate/direct_groups.h"

#include <algorithm>

#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

constexpr uint64_t max_positions = uint64_t{1} << 19;
constexpr uint64_t credit_per_row = 8;

bool is_coded(const ColumnData& column) { return column.encoding == Encoding::dictionary; }

}  // namespace

bool DirectGroups::Domain::holds(const ColumnData& column) const {
  if (is_coded(column)) return column.dictionary == dictionary;
  return !dictionary && column.bounds && column.bounds->min >= min &&
         Int128{column.bounds->max} - min < Int128{size};
}

// The size is 0 if the column has no narrow domain.
DirectGroups::Domain DirectGroups::Domain::grown_for(const ColumnData& column) const {
  if (is_coded(column)) return {column.dictionary, 0, column.dictionary->size};
  if (!column.bounds || !is_stored_as_int64_or_less(column.type)) return {};
  Int128 low = column.bounds->min;
  Int128 high = column.bounds->max;
  if (size != 0 && !dictionary) {
    low = std::min<Int128>(low, min);
    high = std::max<Int128>(high, Int128{min} + size - 1);
    // With a margin, so that each batch's slightly different bounds do not clear the array.
    const Int128 margin = (high - low) / 8;
    low = std::max<Int128>(low - margin, INT64_MIN);
    high += margin;
  }
  if (high - low >= max_positions) return {};
  return {nullptr, static_cast<int64_t>(low), static_cast<uint64_t>(high - low + 1)};
}

bool DirectGroups::cover(std::span<const Column> keys) {
  if (std::ranges::any_of(keys, [](const Column& key) { return key->nulls; })) return false;
  domains_.resize(keys.size());
  const auto holds = [](const Domain& domain, const Column& key) { return domain.holds(*key); };
  if (std::ranges::equal(domains_, keys, holds)) return true;

  std::vector<Domain> grown = domains_;
  uint64_t positions = 1;
  for (size_t k = 0; k < keys.size(); ++k) {
    if (!holds(grown[k], keys[k])) grown[k] = grown[k].grown_for(*keys[k]);
    positions *= grown[k].size;
    if (positions == 0 || positions > std::min(max_positions, credit_)) return false;
  }
  known_ = allocate<std::byte*>(positions);
  std::fill_n(known_.get(), positions, nullptr);
  domains_ = std::move(grown);
  credit_ -= positions;
  return true;
}

void DirectGroups::locate(std::span<const Column> keys, Selection rows) {
  uint32_t* positions = positions_;
  std::fill_n(positions, rows.size, 0);
  for (size_t k = 0; k < keys.size(); ++k) {
    const auto add = [&](auto value_at) {
      const auto size = static_cast<uint32_t>(domains_[k].size);
      const auto min = static_cast<uint32_t>(domains_[k].min);
      for_each_row(rows, [=](size_t i, size_t row) {
        positions[i] = positions[i] * size + (static_cast<uint32_t>(value_at(row)) - min);
      });
    };
    if (is_coded(*keys[k])) {
      with_codes(*keys[k], [&](const auto* codes) { add([=](size_t row) { return codes[row]; }); });
    } else {
      with_integer_reader(*keys[k], add);
    }
  }
}

void DirectGroups::find(std::span<const Column> keys, Selection rows, GroupTable& table,
                        std::byte** groups) {
  credit_ += credit_per_row * rows.size;
  if (!cover(keys)) return table.find(keys, rows, groups);

  locate(keys, rows);
  std::byte** known = known_.get();
  size_t misses = 0;
  for (uint32_t i = 0; i < rows.size; ++i) {
    std::byte* group = groups[i] = known[positions_[i]];
    missed_[misses] = i;
    misses += group == nullptr;
  }
  if (misses == 0) return;

  for (size_t m = 0; m < misses; ++m) missed_rows_[m] = rows[missed_[m]];
  table.find(keys, {missed_rows_, misses}, found_);
  for (size_t m = 0; m < misses; ++m)
    groups[missed_[m]] = known[positions_[missed_[m]]] = found_[m];
}

}  // namespace graft
