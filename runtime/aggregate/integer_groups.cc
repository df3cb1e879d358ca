#include "graft/runtime/aggregate/integer_groups.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// States beyond this are not in the second-level cache, and are fetched ahead of their updates.
constexpr size_t cached_bytes = size_t{1} << 20;

template <class T>
std::shared_ptr<T[]> zeros(size_t count) {
  auto memory = allocate<T>(count);
  std::memset(memory.get(), 0, count * sizeof(T));
  return memory;
}

std::shared_ptr<ColumnData> integer_column(DataType type, std::span<const int64_t> values) {
  auto column = new_column(type, values.size());
  with_slot_type(type.storage(), [&]<class T>(T) {
    if constexpr (std::integral<T>) {
      std::ranges::transform(values, column->allocate_data<T>(values.size()),
                             [](int64_t value) { return static_cast<T>(value); });
    }
  });
  return column;
}

}  // namespace

Bounds bounds_of(const ColumnData& column, Selection rows) {
  if (column.bounds) return *column.bounds;
  int64_t min = INT64_MAX;
  int64_t max = INT64_MIN;
  with_integer_reader(column, [&](auto value_at) {
    int64_t low = min;
    int64_t high = max;
    if (column.nulls) {
      for_each_row(rows, [&](size_t, size_t row) {
        const bool null = column.is_null(row);
        const int64_t value = value_at(row);
        low = std::min(low, __builtin_unpredictable(null) ? low : value);
        high = std::max(high, __builtin_unpredictable(null) ? high : value);
      });
    } else {
      for_each_row(rows, [&](size_t, size_t row) {
        low = std::min<int64_t>(low, value_at(row));
        high = std::max<int64_t>(high, value_at(row));
      });
    }
    min = low;
    max = high;
  });
  return min <= max ? Bounds{min, max} : Bounds{};
}

void IntegerBatcher::add(std::span<const int64_t> keys, Groups groups) {
  if (keys_.size() + keys.size() > batch_capacity) flush();
  keys_.insert(keys_.end(), keys.begin(), keys.end());
  groups_.insert(groups_.end(), groups.begin(), groups.end());
}

void IntegerBatcher::add_null(std::byte* group) {
  const Column key = repeat(Value::null(type_), 1);
  take_({&key, 1}, {&group, 1});
}

// Keys come in ascending order.
void IntegerBatcher::flush() {
  if (keys_.empty()) return;
  auto column = integer_column(type_, keys_);
  column->bounds = {keys_.front(), keys_.back()};
  const Column key = std::move(column);
  take_({&key, 1}, groups_);
  keys_.clear();
  groups_.clear();
}

bool SortedGroups::find(const ColumnData& key, Selection rows, std::byte** groups) {
  if (key.nulls) return false;
  keys_.resize(std::max(keys_.size(), rows.size + 1));
  // Until the states have a place, `groups` holds numbers: 0 for the last group so far, then
  // 1, 2...
  auto* numbers = reinterpret_cast<uintptr_t*>(groups);
  const size_t added = with_integer_reader(key, [&](auto value_at) {
    int64_t* keys = keys_.data();
    int64_t last = runs_.empty() ? value_at(rows[0]) : runs_.back().keys.back();
    size_t number = runs_.empty() ? 1 : 0;
    bool descends = false;
    for_each_row(rows, [&](size_t i, size_t row) {
      const int64_t value = value_at(row);
      descends |= value < last;
      number += value != last;
      keys[number] = last = value;
      numbers[i] = number;
    });
    return descends ? SIZE_MAX : number;
  });
  if (added == SIZE_MAX) return false;

  size_t i = 0;
  if (!runs_.empty()) {
    std::byte* last = runs_.back().states + (runs_.back().keys.size() - 1) * states_size_;
    for (; i < rows.size && numbers[i] == 0; ++i) groups[i] = last;
  }
  if (added == 0) return true;
  const size_t stride = states_size_;
  auto memory = allocate<int64_t>(added * (1 + stride / sizeof(int64_t)));
  std::copy_n(keys_.data() + 1, added, memory.get());
  auto* states = reinterpret_cast<std::byte*>(memory.get() + added);
  std::memset(states, 0, added * stride);
  for (; i < rows.size; ++i) groups[i] = states + (numbers[i] - 1) * stride;
  runs_.push_back({{memory.get(), added}, states, memory});
  return true;
}

void SortedGroups::give(const Run& run, size_t states_size, IntegerBatcher& out) {
  std::vector<std::byte*> groups(run.keys.size());
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = run.states + i * states_size;
  out.add(run.keys, groups);
}

bool DenseGroups::cover(Bounds bounds, size_t limit) {
  const Int128 old_end = Int128{min_} + size_;
  if (bounds.min >= min_ && bounds.max < old_end) return true;
  Int128 start = bounds.min;
  Int128 end = Int128{bounds.max} + 1;
  if (size_ != 0) {
    // Growing by a share of the size keeps all the copying linear.
    const Int128 margin = size_ / 4;
    start = start < min_ ? std::min(start, min_ - margin) : min_;
    end = end > old_end ? std::max(end, old_end + margin) : old_end;
  }
  constexpr Int128 whole_pieces = ~Int128{piece_size - 1};
  start = std::max<Int128>(start & whole_pieces, INT64_MIN);
  end = std::min((end + piece_size - 1) & whole_pieces, Int128{INT64_MAX} + 1);
  if (end - start > limit) {
    refused_ = end - start;
    return false;
  }

  const auto size = static_cast<size_t>(end - start);
  auto states = zeros<std::byte>((size + 1) * states_size_);
  auto used = zeros<uint8_t>(size + 1);
  if (size_ != 0) {
    const auto shift = static_cast<size_t>(min_ - start);
    std::copy_n(group_at(0), size_ * states_size_, states.get() + shift * states_size_);
    std::copy_n(group_at(size_), states_size_, states.get() + size * states_size_);
    std::copy_n(used_.get(), size_, used.get() + shift);
    used[size] = used_[size_];
  }
  min_ = static_cast<int64_t>(start);
  size_ = size;
  states_ = std::move(states);
  used_ = std::move(used);
  return true;
}

bool DenseGroups::find(const ColumnData& key, Selection rows, size_t limit, std::byte** groups) {
  if ((size_ == 0 && refused_ > limit) || !cover(bounds_of(key, rows), limit)) return false;
  const auto locate = [&](auto position_at) {
    for_each_row(rows, [=, first = states_.get(), used = used_.get(), stride = states_size_](
                           size_t i, size_t row) {
      const size_t position = position_at(row);
      used[position] = 1;
      groups[i] = first + position * stride;
    });
  };
  with_integer_reader(key, [&](auto value_at) {
    const auto position_at = [value_at, min = static_cast<uint64_t>(min_)](size_t row) {
      return static_cast<uint64_t>(int64_t{value_at(row)}) - min;
    };
    if (!key.nulls) return locate(position_at);
    const size_t step = key.encoding == Encoding::constant ? 0 : 1;
    locate([position_at, step, nulls = key.nulls, last = size_](size_t row) {
      const size_t position = position_at(row);
      return __builtin_unpredictable(nulls[row * step] != 0) ? last : position;
    });
  });
  if (size_ * states_size_ > 8 * cached_bytes) {
    for (size_t i = 0; i < rows.size; ++i) __builtin_prefetch(groups[i], 1, 2);
  }
  return true;
}

void DenseGroups::list_pieces(std::vector<int64_t>& pieces) const {
  for (size_t at = 0; at < size_; at += piece_size) {
    pieces.push_back(static_cast<int64_t>(static_cast<uint64_t>(min_) + at));
  }
}

void DenseGroups::give_piece(std::span<DenseGroups* const> arrays, int64_t piece,
                             const Updater& updater, Arena& arena, IntegerBatcher& out) {
  // A key's first group takes in the others.
  std::array<std::byte*, piece_size> firsts{};
  std::array<std::byte*, piece_size> into;
  std::array<std::byte*, piece_size> from;
  for (const DenseGroups* array : arrays) {
    const size_t start = array->position_of(piece);
    if (start >= array->size_) continue;
    const uint8_t* used = array->used_.get() + start;
    std::byte* group = array->group_at(start);
    const size_t stride = array->states_size_;
    size_t pairs = 0;
    for (size_t i = 0; i < piece_size; ++i, group += stride) {
      std::byte* first = into[pairs] = firsts[i];
      from[pairs] = group;
      pairs += used[i] & (first != nullptr);
      firsts[i] = __builtin_unpredictable(used[i] > (first != nullptr)) ? group : first;
    }
    merge_states(updater, {into.data(), pairs}, {from.data(), pairs}, arena);
  }
  std::array<int64_t, piece_size> keys;
  size_t count = 0;
  for (size_t i = 0; i < piece_size; ++i) {
    keys[count] = piece + static_cast<int64_t>(i);
    into[count] = firsts[i];
    count += firsts[i] != nullptr;
  }
  out.add({keys.data(), count}, {into.data(), count});
}

void DenseGroups::give_null(std::span<DenseGroups* const> arrays, const Updater& updater,
                            Arena& arena, IntegerBatcher& out) {
  std::byte* first = nullptr;
  for (const DenseGroups* array : arrays) {
    if (array->size_ == 0 || !array->used_[array->size_]) continue;
    std::byte* group = array->group_at(array->size_);
    if (first) merge_states(updater, {&first, 1}, {&group, 1}, arena);
    if (!first) first = group;
  }
  if (first) out.add_null(first);
}

}  // namespace graft
