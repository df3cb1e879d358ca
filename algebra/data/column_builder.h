#pragma once

#include <memory>
#include <string_view>

#include "graft/algebra/data/column.h"

namespace graft {

// Builds a plain column of any type, row by row. It copies the strings that it is given.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(DataType type);
  ColumnBuilder(ColumnBuilder&&) noexcept;
  ColumnBuilder& operator=(ColumnBuilder&&) noexcept;
  ~ColumnBuilder();

  DataType type() const;
  size_t size() const;

  void append_null();
  void append(const Value& value);
  void append(const ColumnData& column, size_t row);
  // `slot` points at a value of the type's scalar slot type, other than StringRef.
  void append_slot(const void* slot);
  void append_string(std::string_view text);

  // A nested row: append to the children (a list has one; a record, one for each field), then
  // close.
  ColumnBuilder& child(size_t index);
  void close_row();

  // Leaves the builder empty.
  Column finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graft
