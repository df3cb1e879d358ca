#pragma once

// Objects as the rows of a table: a record's fields are its columns, and anything else is the one
// column `value`.

#include <algorithm>
#include <functional>

#include "graft/algebra/expressions/attribute.h"
#include "graft/session/native/containers.h"
#include "graft/session/native/records.h"
#include "graft/session/native/scalars.h"
#include "graft/session/native/user_types.h"
#include "graft/session/native/variants.h"

namespace graft::native {

// The columns that some C++ type is read from.
struct RowShape {
  Schema schema;
  bool by_position = false;
};

// Unresolved expressions that give the shape's columns from those of `input`. Structs are matched
// by name too, and a number may widen. Throws if a column is missing, or its type does not suit.
Exprs conformed(const Attributes& input, const RowShape& shape);
Expr conformed(const Expr& value, DataType from, DataType to, const std::string& path);

template <NativeType T>
RowShape shape_of() {
  if constexpr (Record<T>) {
    return {Native<T>::schema(), requires { requires Fields<T>::by_position; }};
  } else {
    return {{{"value", sql_type<T>(), is_nullable<T>}}, true};
  }
}

// One column of `size` rows, of which get(i) gives each.
template <NativeType T>
Column write_column(size_t position, DataType type, size_t size, auto get) {
  if constexpr (Record<T>) {
    return Native<T>::write_field(position, type, size, get);
  } else {
    return Native<T>::write(type, size, get);
  }
}

// Hands `emit` batches of at most batch_capacity rows.
template <NativeType T>
void write_rows(const std::vector<T>& rows, const auto& emit) {
  static const Schema schema = shape_of<T>().schema;
  for (size_t first = 0; first < rows.size(); first += batch_capacity) {
    Batch batch{{}, std::min(batch_capacity, rows.size() - first)};
    const auto get = [&](size_t i) -> decltype(auto) { return rows[first + i]; };
    for (size_t i = 0; i < schema.size(); ++i) {
      batch.columns.push_back(write_column<T>(i, schema[i].type, batch.size, get));
    }
    emit(batch);
  }
}

// Throws for a NULL in a column that the shape has as NOT NULL, and names it.
void require_values(const Batch& batch, const Schema& schema);

// Of a batch with the columns of shape_of<T>().
template <NativeType T>
std::vector<T> read_rows(const Batch& batch) {
  static_assert(!borrows<T>, "a std::string_view would outlive its batch: use std::string");
  static const Schema schema = shape_of<T>().schema;
  require_values(batch, schema);
  const auto read = [&] {
    if constexpr (Record<T>) {
      return typename Native<T>::Reader(std::span(batch.columns));
    } else {
      return ColumnReader<T>(batch.columns[0]);
    }
  }();
  std::vector<T> rows;
  rows.reserve(batch.size);
  for (size_t row = 0; row < batch.size; ++row) rows.push_back(read(row));
  return rows;
}

}  // namespace graft::native
