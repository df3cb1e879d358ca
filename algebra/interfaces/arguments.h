#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/function.h"

namespace graft {

// The value of a Literal, unless that is NULL. Null for any other expression.
const Value* constant_value(const Expr& expr);

// The arguments of one call, for the step that chooses its signature. Each check throws Spark's
// error, which names the function.
class Arguments {
 public:
  static constexpr size_t any_number = SIZE_MAX;

  Arguments(std::string_view function, std::span<const Expr> exprs)
      : function_(function), exprs_(exprs) {}

  std::string_view function() const { return function_; }
  size_t size() const { return exprs_.size(); }
  const Expr& operator[](size_t i) const { return exprs_[i]; }
  DataType type(size_t i) const { return type_of(exprs_[i]); }
  std::vector<DataType> types() const;

  void expect_count(size_t count) const { expect_count(count, count); }
  void expect_count(size_t least, size_t most) const;
  // `wanted`, if argument i is cast to it without being asked.
  DataType as(size_t i, DataType wanted) const;
  // The same for every argument. The last `optional` ones may be left out.
  std::vector<DataType> as(std::vector<DataType> wanted, size_t optional = 0) const;
  // A number keeps its type; a string or NULL is read as a double.
  DataType as_number(size_t i) const;
  DataType as_orderable(size_t i) const;
  // The least type that holds every `step`th argument from `first` on.
  DataType common(size_t first = 0, size_t step = 1) const;
  // Argument i must be a Literal of that type, and not NULL.
  const Value& constant(size_t i, TypeId type) const;

  // `wanted` reads like "an array".
  [[noreturn]] void reject(size_t i, std::string_view wanted) const;
  // For types that suit one by one but not together. `subclass` is one of DATATYPE_MISMATCH.
  [[noreturn]] void reject_all(std::string_view subclass) const;

 private:
  std::string_view function_;
  std::span<const Expr> exprs_;
};

using Resolve = std::function<Signature(const Arguments&)>;
// A function's name and its aliases.
using Names = std::initializer_list<std::string_view>;

// For a function with one signature. The last `optional` arguments may be left out.
Resolve fixed_signature(Signature signature, size_t optional = 0);

}  // namespace graft
