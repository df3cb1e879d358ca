#pragma once

// For functions that are easier to write a row at a time: those with optional arguments, with many
// ways to fail, or that see NULLs. Other modules use it too.

#include <span>
#include <string_view>

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

struct RowArguments {
  std::span<const Column> columns;  // plain
  size_t row;

  size_t size() const { return columns.size(); }
  DataType type(size_t i) const { return columns[i]->type; }
  bool is_null(size_t i) const { return columns[i]->is_null(row); }
  Value value(size_t i) const { return value_at(columns[i], row); }
  // `absent` stands for an argument that was left out.
  std::string_view text(size_t i, std::string_view absent = "") const {
    return i < size() ? columns[i]->slots<StringRef>()[row].view() : absent;
  }
  int32_t integer(size_t i, int32_t absent = 0) const {
    return i < size() ? columns[i]->slots<int32_t>()[row] : absent;
  }
};

// A BindKernel. `Function(out, arguments)` appends one row to a ColumnBuilder, or throws.
template <auto Function, Nulls OnNull = Nulls::give_null>
KernelPtr by_row(const Binding& binding) {
  return builder_kernel(binding, OnNull, [](ColumnBuilder& out, auto columns, size_t row) {
    Function(out, RowArguments{columns, row});
  });
}

// For an argument that Spark wants to know before it sees any row.
inline void expect_foldable(const Arguments& arguments, size_t i) {
  if (i >= arguments.size() || foldable(arguments[i])) return;
  throw Error("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
              fmt::format("Argument {} of `{}` must be a constant.", i + 1, arguments.function()));
}

}  // namespace graft::functions
