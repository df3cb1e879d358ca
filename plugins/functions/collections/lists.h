#pragma once

// Helpers for plain columns of arrays and maps. A function decides which rows of a child column its
// result is made of, and then gathers them all at once, whatever their type.

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

using Columns = std::span<const Column>;

inline ListRange list_at(const Column& lists, size_t row) { return lists->slots<ListRange>()[row]; }
inline const Column& elements_of(const Column& lists) { return lists->children[0]; }
inline const Column& keys_of(const Column& maps) { return elements_of(maps)->children[0]; }
inline const Column& values_of(const Column& maps) { return elements_of(maps)->children[1]; }

// In place of a row's number, it gathers a NULL.
inline constexpr uint32_t no_row = UINT32_MAX;

// Spark's limit on one array. Throws if `size` is past it.
void check_array_size(Int128 size);

// Writes `first`, and `step` more each time, into memory from allocate(). It goes in blocks, on
// into the padding, so that short runs of varying lengths cause no mispredicted branch.
inline void write_run(uint32_t* out, size_t count, uint32_t first, uint32_t step) {
  constexpr uint32_t block = 8;
  size_t done = 0;
  do {
    for (uint32_t i = 0; i < block; ++i) out[done + i] = first + i * step;
    first += block * step;
  } while ((done += block) < count);
}

// A growing list of row numbers, charged to the memory budget.
class Rows {
 public:
  size_t size() const { return size_; }
  uint32_t& operator[](size_t i) const { return memory_.get()[i]; }
  std::span<uint32_t> from(size_t first) const { return {memory_.get() + first, size_ - first}; }
  Selection selection() const { return {memory_.get(), size_}; }

  void add(size_t row) { *extend(1) = static_cast<uint32_t>(row); }
  void add_if(bool wanted, size_t row) {
    add(row);
    size_ -= wanted ? 0 : 1;
  }
  void add(ListRange range) { write_run(extend(range.size), range.size, range.offset, 1); }
  void add_copies(size_t row, size_t count) { write_run(extend(count), count, row, 0); }
  void shrink_to(size_t size) { size_ = size; }

 private:
  uint32_t* extend(size_t count) {
    if (size_ + count >= capacity_) grow(size_ + count);
    return memory_.get() + (size_ += count) - count;
  }
  void grow(size_t needed);

  std::shared_ptr<uint32_t[]> memory_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Plain.
Column gather(const Column& source, const Rows& rows);

// Lists whose elements have been chosen, and are not gathered yet.
struct Layout {
  Column lists;
  Rows picked;

  Column over(DataType type, const Column& source) const;
};

// These three call back for each row in which none of `strict` is NULL. The others are NULL.

// `compute` gives a slot, or nothing.
template <class T, class Compute>
Column compute_each(DataType type, Columns strict, size_t rows, Compute compute) {
  const detail::SlotColumns given(strict, 0, rows);
  auto result = new_column(type, rows);
  T* slots = result->allocate_data<T>(rows);
  uint8_t* nulls = result->allocate_nulls();
  for (size_t row = 0; row < rows; ++row) {
    const auto value = given.nulls() && given.nulls()[row] ? std::optional<T>() : compute(row);
    slots[row] = value.value_or(T{});
    nulls[row] = !value;
  }
  if (std::find(nulls, nulls + rows, 1) == nulls + rows) result->nulls = nullptr;
  return result;
}

// `pick(row, rows)` adds the row's elements, or returns false for a NULL.
Layout lay_out(Columns strict, size_t rows, auto pick) {
  Rows picked;
  Column lists = compute_each<ListRange>(
      DataType::array(TypeId::null), strict, rows, [&](size_t row) -> std::optional<ListRange> {
        const auto start = static_cast<uint32_t>(picked.size());
        if (pick(row, picked)) {
          return ListRange{start, static_cast<uint32_t>(picked.size() - start)};
        }
        picked.shrink_to(start);
        return std::nullopt;
      });
  return {std::move(lists), std::move(picked)};
}

// `pick(row)` gives a row of `source`, or no_row.
Column pick_each(const Column& source, Columns strict, size_t rows, auto pick) {
  const detail::SlotColumns given(strict, 0, rows);
  Rows picked;
  for (size_t row = 0; row < rows; ++row) {
    picked.add(given.nulls() && given.nulls()[row] ? no_row : pick(row));
  }
  return gather(source, picked);
}

// The same lists, over other elements that lie in the same rows.
Column with_elements(const Column& lists, DataType type, Column elements);
// The same lists, whose child column is plain and holds just their elements, in order. One that is
// NULL is also empty.
Column without_unused_elements(const Column& lists);
// The same lists, all over one child column.
std::vector<Column> pooled(Columns lists);
// An array of one element for each value.
Column singletons(const Column& values);
// For each row, the elements of all the lists in turn.
Column joined_lists(Columns lists, size_t rows);
Column records(DataType type, std::vector<Column> fields, size_t size);

// A kernel from a function that takes the result's type too.
BindKernel whole_columns(Column (*function)(DataType result, Columns arguments, size_t rows));

}  // namespace graft::functions
