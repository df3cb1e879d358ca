#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "graft/algebra/data/type.h"

namespace graft {

// One SQL value with its type: for literals, statistics and results, not for inner loops.
class Value {
 public:
  // NULL, of the type that NULL has before it meets another.
  Value() : type_(TypeId::null) {}
  // NOLINTBEGIN(google-explicit-constructor): so that rules can say Literal(0) and Literal(true).
  Value(bool value) : Value(TypeId::boolean, Int128{value}) {}
  Value(int32_t value) : Value(TypeId::integer, Int128{value}) {}
  Value(int64_t value) : Value(TypeId::bigint, Int128{value}) {}
  Value(double value) : Value(TypeId::float64, value) {}
  Value(std::string value) : Value(TypeId::string, std::move(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  // NOLINTEND(google-explicit-constructor)

  static Value null(DataType type) { return {type, std::monostate{}}; }
  // Any type that is stored as an integer, from that integer.
  static Value of_integer(DataType type, Int128 stored) { return {type, stored}; }
  static Value of_real(DataType type, double value) { return {type, value}; }
  static Value of_bytes(DataType type, std::string bytes) { return {type, std::move(bytes)}; }
  // An array's elements, a struct's fields, or a map's entries, each a struct<key, value>.
  static Value of_parts(DataType type, std::vector<Value> parts) {
    return {type, std::make_shared<const std::vector<Value>>(std::move(parts))};
  }

  DataType type() const { return type_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(data_); }
  bool boolean() const { return wide() != 0; }
  int64_t integer() const { return static_cast<int64_t>(wide()); }
  Int128 wide() const { return std::get<Int128>(data_); }
  double real() const { return std::get<double>(data_); }
  const std::string& bytes() const { return std::get<std::string>(data_); }
  const std::vector<Value>& parts() const { return *std::get<Parts>(data_); }

  // Identity, not SQL's `=`: 0.0 is not -0.0, 1.0 is not 1.00, and NULL is NULL.
  bool operator==(const Value& other) const;
  size_t hash() const;
  template <class State>
  friend State AbslHashValue(State state, const Value& value) {
    return State::combine(std::move(state), value.hash());
  }
  // A hidden friend, or fields that merely convert to a Value would be written as one.
  friend void write_field(FieldWriter& out, const Value& value);

 private:
  using Parts = std::shared_ptr<const std::vector<Value>>;
  using Data = std::variant<std::monostate, Int128, double, std::string, Parts>;

  Value(DataType type, Data data) : type_(type), data_(std::move(data)) {}

  DataType type_;
  Data data_;
};

// SQL's order for two values of one type: NULL first, NaN last, 0.0 with -0.0.
std::weak_ordering compare(const Value& a, const Value& b);

// As a SQL literal: `'it\'s'`, `DATE '2024-01-31'`, `1.50BD`, `7L`. Timestamps are in UTC.
std::string to_string(const Value& value);
void read_field(FieldReader& in, Value& value);

}  // namespace graft
