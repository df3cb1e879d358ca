#pragma once

// How C++ types map to SQL's, and objects to columns and back. docs/native-data.md has the table.

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "graft/algebra/data/column.h"

namespace graft {

// Each mapped type T has:
//
//   static DataType type();
//   // A plain column of get(0) to get(size - 1). `type` is type(), or that with a user's name, or
//   // with some fields of its structs left out.
//   static Column write(DataType type, size_t size, auto get);
//   // Of a plain column of type(). The row is not NULL, unless T is an optional.
//   struct Reader { explicit Reader(Column); T operator()(size_t row) const; };
template <class T>
struct Native;

template <class T>
concept NativeType = requires { Native<T>::type(); };

// Only std::optional holds NULL.
template <class T>
inline constexpr bool is_nullable = requires { requires Native<T>::nullable; };

// Whether an object that is read points into its column, as a std::string_view does.
template <class T>
inline constexpr bool borrows = requires { requires Native<T>::borrows; };

// Specialize it to give a class of your own a SQL type: see user_types.h.
template <class T>
struct UserType;
template <class T>
concept HasUserType = requires { UserType<T>::name; };

template <NativeType T>
DataType sql_type() {
  static const DataType type = Native<T>::type();
  return type;
}

namespace native {

[[noreturn]] void throw_null(DataType type);
[[noreturn]] void throw_out_of_range(DataType type);
// A column of `size` rows with `values` at those of `present`, and NULL at the others.
Column with_nulls(const Column& values, std::span<const uint32_t> present, size_t size);
// A list column with no elements yet, whose rows have these sizes.
std::shared_ptr<ColumnData> new_lists(DataType type, size_t size,
                                      absl::FunctionRef<size_t(size_t row)> size_of);

}  // namespace native

// Reads objects from a column of sql_type<T>() in any encoding. A view is valid as long as this is.
template <NativeType T>
class ColumnReader {
 public:
  explicit ColumnReader(const Column& column) : column_(flatten(column)), read_(column_) {}

  // Throws for a NULL, unless T is an optional.
  T operator()(size_t row) const {
    if constexpr (!is_nullable<T>) {
      if (column_->nulls && column_->nulls[row]) [[unlikely]]
        native::throw_null(column_->type);
    }
    return read_(row);
  }

 private:
  Column column_;
  typename Native<T>::Reader read_;
};

template <NativeType T>
Column to_column(const std::vector<T>& objects) {
  return Native<T>::write(sql_type<T>(), objects.size(),
                          [&](size_t i) -> decltype(auto) { return objects[i]; });
}

// One value of sql_type<T>().
template <NativeType T>
T from_value(const Value& value) {
  return ColumnReader<T>(repeat(value, 1))(0);
}

}  // namespace graft
