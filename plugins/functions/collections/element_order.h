#pragma once

// Comparing the elements of lists where they lie, in SQL's order. NULL is first, and equals NULL.

#include "graft/plugins/functions/collections/lists.h"

namespace graft::functions {

// For rows of two columns of one type. A type with its own order goes by its keys.
class ElementOrder {
 public:
  ElementOrder(const Column& a, const Column& b);

  std::weak_ordering operator()(size_t i, size_t j) const { return compare_(*a_, i, *b_, j); }
  // The first row of `a` in the range that equals row j of `b`, or no_row.
  uint32_t find(ListRange range, size_t j) const { return find_(*a_, range, *b_, j); }
  // Sorts rows of `a`, and keeps equal ones in their order.
  void sort(std::span<uint32_t> rows) const { sort_(*a_, rows); }
  // The first of the least or the greatest rows of `a` that are not NULL, or no_row.
  uint32_t extreme(ListRange range, bool greatest) const { return extreme_(*a_, range, greatest); }

 private:
  template <class Compare>
  void use();

  Column a_;
  Column b_;
  std::weak_ordering (*compare_)(const ColumnData&, size_t, const ColumnData&, size_t) = nullptr;
  uint32_t (*find_)(const ColumnData&, ListRange, const ColumnData&, size_t) = nullptr;
  void (*sort_)(const ColumnData&, std::span<uint32_t>) = nullptr;
  uint32_t (*extreme_)(const ColumnData&, ListRange, bool) = nullptr;
};

// Tells which elements of some lists over one child column are equal.
class EqualElements {
 public:
  explicit EqualElements(const Column& elements) : order_(elements, elements) {}

  // `second` lies after `first` in the column, if it is not empty.
  void look_at(ListRange first, ListRange second = {});
  // The first row in either range that equals this one.
  uint32_t first_like(uint32_t row) const { return firsts_[place(row)]; }
  bool is_first(uint32_t row) const { return first_like(row) == row; }
  // For a row that is_first(): the first in `second` that equals it, or no_row.
  uint32_t match_in_second(uint32_t row) const { return matches_[place(row)]; }

 private:
  size_t place(uint32_t row) const {
    return row - first_.offset < first_.size ? row - first_.offset
                                             : first_.size + row - second_.offset;
  }
  void note(uint32_t row, uint32_t first);

  ElementOrder order_;
  ListRange first_;
  ListRange second_;
  Rows sorted_;
  Rows firsts_;
  Rows matches_;
};

}  // namespace graft::functions
