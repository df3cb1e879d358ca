#include "graft/runtime/aggregate/direct_groups.h"

#include <algorithm>

#include "graft/runtime/aggregate/integer_groups.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

constexpr uint64_t max_positions = uint64_t{1} << 19;
constexpr uint64_t credit_per_row = 8;
constexpr size_t batches_between_tries = 8;

bool is_coded(const ColumnData& column) { return column.encoding == Encoding::dictionary; }
bool is_null_throughout(const ColumnData& column) {
  return column.encoding == Encoding::constant && column.is_null(0);
}

}  // namespace

bool DirectGroups::Domain::holds(const ColumnData& column, Bounds bounds) const {
  if (column.nulls && !has_null) return false;
  if (is_coded(column)) return column.dictionary == dictionary;
  if (is_null_throughout(column)) return true;
  return !dictionary && is_stored_as_int64_or_less(column.type) && bounds.min >= min &&
         Int128{bounds.max} - min < Int128{size};
}

// It has no positions if the column has no narrow domain.
DirectGroups::Domain DirectGroups::Domain::grown_for(const ColumnData& column,
                                                     Bounds bounds) const {
  const bool nulls = has_null || column.nulls;
  if (is_coded(column)) return {column.dictionary, 0, column.dictionary->size, nulls};
  if (is_null_throughout(column)) return {dictionary, min, size, true};
  if (!is_stored_as_int64_or_less(column.type)) return {};
  Int128 low = bounds.min;
  Int128 high = bounds.max;
  if (size != 0 && !dictionary) {
    low = std::min<Int128>(low, min);
    high = std::max<Int128>(high, Int128{min} + size - 1);
    // With a margin, so that each batch's slightly different bounds do not clear the array.
    const Int128 margin = (high - low) / 8;
    low = std::max<Int128>(low - margin, INT64_MIN);
    high += margin;
  }
  if (high - low >= max_positions) return {};
  return {nullptr, static_cast<int64_t>(low), static_cast<uint64_t>(high - low + 1), nulls};
}

bool DirectGroups::cover(std::span<const Column> keys, Selection rows) {
  if (batches_to_skip_ != 0 && --batches_to_skip_ != 0) return false;
  std::vector<Domain> grown = domains_;
  grown.resize(keys.size());
  bool changed = false;
  uint64_t positions = 1;
  for (size_t k = 0; k < keys.size(); ++k) {
    const ColumnData& key = *keys[k];
    const bool counted = !is_coded(key) && is_stored_as_int64_or_less(key.type);
    const Bounds bounds = counted ? bounds_of(key, rows) : Bounds{};
    if (!grown[k].holds(key, bounds)) {
      grown[k] = grown[k].grown_for(key, bounds);
      changed = true;
    }
    positions *= grown[k].positions();
    if (positions == 0 || positions > max_positions) {
      batches_to_skip_ = batches_between_tries;
      return false;
    }
  }
  if (!changed) return true;
  if (positions > credit_) return false;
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
    const ColumnData& key = *keys[k];
    const auto count = static_cast<uint32_t>(domains_[k].positions());
    const auto place = [&](auto position_at) {
      for_each_row(rows, [=](size_t i, size_t row) {
        positions[i] = positions[i] * count + position_at(row);
      });
    };
    const auto add = [&](auto value_at) {
      const auto position_at = [=, min = static_cast<uint32_t>(domains_[k].min)](size_t row) {
        return static_cast<uint32_t>(value_at(row)) - min;
      };
      if (!key.nulls || key.encoding == Encoding::constant) return place(position_at);
      place([=, nulls = key.nulls](size_t row) {
        const uint32_t position = position_at(row);
        return __builtin_unpredictable(nulls[row] != 0) ? count - 1 : position;
      });
    };
    if (is_null_throughout(key)) {
      place([=](size_t) { return count - 1; });
    } else if (is_coded(key)) {
      with_codes(key, [&](const auto* codes) { add([=](size_t row) { return codes[row]; }); });
    } else {
      with_integer_reader(key, add);
    }
  }
}

void DirectGroups::find(std::span<const Column> keys, Selection rows, GroupTable& table,
                        std::byte** groups) {
  credit_ += credit_per_row * rows.size;
  if (!cover(keys, rows)) return table.find(keys, rows, groups);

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
