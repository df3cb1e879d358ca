#include "graft/runtime/window/frames.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {

using Side = uint32_t RowRange::*;

template <class T>
bool is_less(T a, T b) {
  if constexpr (std::floating_point<T>) {
    if (std::isnan(b)) return !std::isnan(a);
  }
  return a < b;
}

// Whether row i of `a` sorts before row j of `b`. Both are plain.
template <class T>
bool sorts_before(const ColumnData& a, size_t i, const ColumnData& b, size_t j, KeyOptions order) {
  if (a.is_null(i) || b.is_null(j)) {
    return a.is_null(i) != b.is_null(j) && a.is_null(i) == order.nulls_first;
  }
  const T x = a.slots<T>()[i];
  const T y = b.slots<T>()[j];
  return order.ascending ? is_less(x, y) : is_less(y, x);
}

template <class T>
void find_values(const FrameEdge& edge, Side side, const WindowRows& rows,
                 std::span<const Column> columns, std::span<RowRange> frames) {
  const Column keys = flatten(columns[edge.keys]);
  const Column values = flatten(columns[edge.values]);
  for (const RowRange partition : rows.partitions) {
    uint32_t at = partition.begin;
    for (uint32_t row = partition.begin; row < partition.end; ++row) {
      const auto is_before_edge = [&](uint32_t other) {
        return side == &RowRange::begin ? sorts_before<T>(*keys, other, *values, row, edge.order)
                                        : !sorts_before<T>(*values, row, *keys, other, edge.order);
      };
      while (at < partition.end && is_before_edge(at)) ++at;
      // An edge can also go back: a month after both January 30 and 31 is February's last day.
      while (at > partition.begin && !is_before_edge(at - 1)) --at;
      frames[row].*side = at;
    }
  }
}

void find_edge(const FrameEdge& edge, Side side, const WindowRows& rows,
               std::span<const Column> columns, std::span<RowRange> frames) {
  using Form = FrameEdge::Form;
  if (edge.form == Form::value) {
    return with_slot_type(columns[edge.keys]->type.storage(),
                          [&]<class T>(T) { find_values<T>(edge, side, rows, columns, frames); });
  }
  const int64_t offset = edge.offset + (side == &RowRange::end ? 1 : 0);
  for (const RowRange all : rows.partitions) {
    for (uint32_t row = all.begin; row < all.end; ++row) {
      frames[row].*side = edge.form == Form::partition ? all.*side
                          : edge.form == Form::peers
                              ? rows.peers[row].*side
                              : std::clamp<int64_t>(row + offset, all.begin, all.end);
    }
  }
}

}  // namespace

void find_frames(const FrameEdge& start, const FrameEdge& end, const WindowRows& rows,
                 std::span<const Column> columns, std::span<RowRange> frames) {
  find_edge(start, &RowRange::begin, rows, columns, frames);
  find_edge(end, &RowRange::end, rows, columns, frames);
  for (RowRange& frame : frames) frame.end = std::max(frame.begin, frame.end);
}

}  // namespace graft
