#pragma once

// Objects in memory as a table, which is queried in place.

#include <functional>
#include <memory>
#include <span>

#include "graft/session/frame/data_frame.h"
#include "graft/session/native/rows.h"
#include "graft/session/session.h"

namespace graft {
namespace native {

// One column of some consecutive rows.
using ReadObjects = std::function<Column(size_t column, DataType type, size_t first, size_t size)>;
// Rows that are `borrowed` may differ from one query to the next.
std::shared_ptr<const Relation> object_table(Schema schema, size_t rows, bool borrowed,
                                             ReadObjects read);

template <NativeType T>
std::shared_ptr<const Relation> object_table(std::span<const T> rows, Owner owner) {
  const bool borrowed = !owner;
  return object_table(
      shape_of<T>().schema, rows.size(), borrowed,
      [rows, owner = std::move(owner)](size_t column, DataType type, size_t first, size_t size) {
        return write_column<T>(
            column, type, size,
            [start = rows.data() + first](size_t i) -> auto& { return start[i]; });
      });
}

}  // namespace native

template <class T>
DataFrame Session::frame(std::vector<T> rows) {
  return frame(std::make_shared<const std::vector<T>>(std::move(rows)));
}

template <class Rows>
  requires std::ranges::contiguous_range<Rows>
DataFrame Session::frame(std::shared_ptr<Rows> rows) {
  const std::span<const std::ranges::range_value_t<Rows>> all(*rows);
  return frame(native::object_table(all, std::move(rows)), "objects");
}

template <class T>
DataFrame Session::frame(std::span<T> rows) {
  return frame(native::object_table(std::span<const T>(rows), nullptr), "objects");
}

}  // namespace graft
