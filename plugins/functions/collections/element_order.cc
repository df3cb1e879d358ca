#include "graft/plugins/functions/collections/element_order.h"

#include "graft/algebra/data/slots.h"
#include "graft/algebra/user_types/keys.h"

namespace graft::functions {
namespace {

struct AnyRows {
  static std::weak_ordering compare(const ColumnData& a, size_t i, const ColumnData& b, size_t j) {
    return compare_rows(a, i, b, j);
  }
  static bool equal(const ColumnData& a, size_t i, const ColumnData& b, size_t j) {
    return std::is_eq(compare(a, i, b, j));
  }
};

template <class T>
struct PlainRows {
  static std::weak_ordering compare(const ColumnData& a, size_t i, const ColumnData& b, size_t j) {
    const bool a_null = a.nulls && a.nulls[i];
    const bool b_null = b.nulls && b.nulls[j];
    if (a_null || b_null) return b_null <=> a_null;
    return compare_slots(a.slots<T>()[i], b.slots<T>()[j]);
  }
  static bool equal(const ColumnData& a, size_t i, const ColumnData& b, size_t j) {
    if (std::floating_point<T> || a.nulls || b.nulls) return std::is_eq(compare(a, i, b, j));
    return a.slots<T>()[i] == b.slots<T>()[j];
  }
};

}  // namespace

template <class Compare>
void ElementOrder::use() {
  compare_ = Compare::compare;
  find_ = [](const ColumnData& a, ListRange range, const ColumnData& b, size_t j) {
    for (uint32_t i = range.offset; i < range.offset + range.size; ++i) {
      if (Compare::equal(a, i, b, j)) return i;
    }
    return no_row;
  };
  extreme_ = [](const ColumnData& a, ListRange range, bool greatest) {
    uint32_t best = no_row;
    for (uint32_t i = range.offset; i < range.offset + range.size; ++i) {
      if (a.is_null(i)) continue;
      best = std::min(best, i);
      const auto order = Compare::compare(a, greatest ? best : i, a, greatest ? i : best);
      best += (i - best) * static_cast<uint32_t>(std::is_lt(order));
    }
    return best;
  };
  sort_ = [](const ColumnData& a, std::span<uint32_t> rows) {
    std::sort(rows.begin(), rows.end(), [&](uint32_t i, uint32_t j) {
      const std::weak_ordering order = Compare::compare(a, i, a, j);
      return std::is_eq(order) ? i < j : std::is_lt(order);
    });
  };
}

ElementOrder::ElementOrder(const Column& a, const Column& b)
    : a_(key_column(a)), b_(b == a ? a_ : key_column(b)) {
  use<AnyRows>();
  if (a_->encoding != Encoding::plain || b_->encoding != Encoding::plain) return;
  const Storage storage = a_->type.storage();
  if (storage == Storage::i32) use<PlainRows<int32_t>>();
  if (storage == Storage::i64) use<PlainRows<int64_t>>();
  if (storage == Storage::f64) use<PlainRows<double>>();
  if (storage == Storage::string) use<PlainRows<StringRef>>();
}

void EqualElements::note(uint32_t row, uint32_t first) {
  firsts_[place(row)] = first;
  uint32_t& match = matches_[place(first)];
  if (match == no_row && place(row) >= first_.size) match = row;
}

void EqualElements::look_at(ListRange first, ListRange second) {
  constexpr size_t max_searched = 24;

  first_ = first;
  second_ = second;
  for (Rows* rows : {&sorted_, &firsts_, &matches_}) rows->shrink_to(0);
  sorted_.add(first);
  sorted_.add(second);
  firsts_.add_copies(no_row, sorted_.size());
  matches_.add_copies(no_row, sorted_.size());
  if (sorted_.size() <= max_searched) {
    for (const uint32_t row : sorted_.from(0)) {
      const uint32_t found = order_.find(first, row);
      note(row, found != no_row ? found : order_.find(second, row));
    }
    return;
  }
  order_.sort(sorted_.from(0));
  uint32_t leader = sorted_[0];
  for (const uint32_t row : sorted_.from(0)) {
    if (std::is_neq(order_(leader, row))) leader = row;
    note(row, leader);
  }
}

}  // namespace graft::functions
