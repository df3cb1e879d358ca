#pragma once

// Expressions over a DataFrame's columns: `users["age"] < 21`, `(col("a") + 1).as("b")`.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graft/algebra/data/value.h"
#include "graft/algebra/expressions/expr.h"

namespace graft {

class Over;

// A C++ value as the SQL value of the same width.
Value to_value(std::nullptr_t);
Value to_value(std::string_view text);
Value to_value(std::chrono::sys_days day);
Value to_value(std::chrono::sys_time<std::chrono::microseconds> time);
Value integer_value(Int128 value, size_t signed_bytes);
inline Value to_value(const char* text) { return text ? Value(text) : Value(); }
inline Value to_value(std::same_as<Value> auto value) { return value; }
inline Value to_value(std::same_as<bool> auto value) { return value; }
template <std::integral T>
  requires(!std::same_as<T, bool> && !std::same_as<T, char>)
Value to_value(T value) {
  return integer_value(value, std::signed_integral<T> ? sizeof(T) : 2 * sizeof(T));
}
template <std::floating_point T>
Value to_value(T value) {
  return Value::of_real(sizeof(T) == 4 ? TypeId::float32 : TypeId::float64, value);
}

// An expression that is resolved when a DataFrame's operator gets it. A C++ value, text included,
// converts to a literal. The operators are SQL's: NULL in, NULL out, and `/` is not integral.
class Col {
 public:
  explicit Col(Expr expr) : expr_(std::move(expr)) {}
  template <class T>
    requires requires(const T& value) { to_value(value); }
  Col(const T& value) : Col(literal(to_value(value))) {}  // NOLINT(google-explicit-constructor)

  const Expr& expr() const { return expr_; }

  Col as(std::string name) const;
  // The columns of a generator: `explode("scores").as({"subject", "score"})`.
  Col as(std::initializer_list<std::string> names) const;
  Col cast(DataType type) const;
  Col cast(std::string_view type) const;
  Col try_cast(DataType type) const;
  Col try_cast(std::string_view type) const;
  // A struct's field, a map's value, or an array's element from 0.
  Col operator[](const Col& key) const;

  Col is_null() const;
  Col is_not_null() const;
  // SQL's `<=>`: NULL equals NULL.
  Col eq_null_safe(const Col& other) const;
  Col between(const Col& low, const Col& high) const;
  Col is_in(const std::vector<Col>& candidates) const;
  template <std::ranges::input_range Values>
    requires std::convertible_to<std::ranges::range_value_t<Values>, Col>
  Col is_in(const Values& values) const {
    return is_in(std::vector<Col>(std::ranges::begin(values), std::ranges::end(values)));
  }
  Col like(const Col& pattern) const;
  Col rlike(const Col& pattern) const;
  Col starts_with(const Col& prefix) const;
  Col ends_with(const Col& suffix) const;
  Col contains(const Col& part) const;

  // After fn::when().
  Col when(const Col& condition, const Col& result) const;
  Col otherwise(const Col& result) const;

  // On the call of an aggregate or window function.
  Col distinct() const;
  Col filter(const Col& condition) const;
  Col over(const Over& window) const;
  // After over(), or on first(), last() or any_value().
  Col ignore_nulls() const;

  // Sort keys. NULL is the least value unless one of the last two follows.
  Col asc() const;
  Col desc() const;
  Col nulls_first() const;
  Col nulls_last() const;

  Col operator-() const;
  Col operator!() const;
  Col operator~() const;

 private:
  static Expr literal(Value value);

  Expr expr_;
};

Col operator+(const Col& a, const Col& b);
Col operator-(const Col& a, const Col& b);
Col operator*(const Col& a, const Col& b);
Col operator/(const Col& a, const Col& b);
Col operator%(const Col& a, const Col& b);
Col operator==(const Col& a, const Col& b);
Col operator!=(const Col& a, const Col& b);
Col operator<(const Col& a, const Col& b);
Col operator<=(const Col& a, const Col& b);
Col operator>(const Col& a, const Col& b);
Col operator>=(const Col& a, const Col& b);
Col operator&&(const Col& a, const Col& b);
Col operator||(const Col& a, const Col& b);
// On the bits of integers.
Col operator&(const Col& a, const Col& b);
Col operator|(const Col& a, const Col& b);
Col operator^(const Col& a, const Col& b);

// A column by name: `a`, `t.a`, `point.x`, `*`, `t.*`. Backticks quote a part that has a dot.
Col col(std::string_view name);
inline Col lit(Col value) { return value; }
// An expression in SQL.
Col expr(std::string_view sql);

// What select(), group_by() and the like take any number of: a Col, a column's name, or a range of
// either.
template <class T>
concept ColOrName = std::same_as<T, Col> ||
                    (std::convertible_to<const T&, std::string_view> && !std::is_null_pointer_v<T>);
template <class T>
concept Columns = ColOrName<T> || ColOrName<std::ranges::range_value_t<T>>;

using Cols = std::vector<Col>;

template <ColOrName T>
Col to_col(const T& column) {
  if constexpr (std::same_as<T, Col>) {
    return column;
  } else {
    return col(column);
  }
}

Cols to_cols(const Columns auto&... columns) {
  Cols all;
  [[maybe_unused]] const auto add = [&]<class T>(const T& one) {
    if constexpr (ColOrName<T>) {
      all.push_back(to_col(one));
    } else {
      for (const auto& element : one) all.push_back(to_col(element));
    }
  };
  (add(columns), ...);
  return all;
}

}  // namespace graft
