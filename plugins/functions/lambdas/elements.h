#pragma once

// What the higher-order functions share.

#include "graft/algebra/interfaces/higher_order.h"
#include "graft/plugins/functions/collections/lists.h"

namespace graft::functions {

using BoundLambdas = std::span<const BoundLambda>;

// The elements of some arrays or maps, as the rows that a lambda is applied to.
struct Elements {
  explicit Elements(const Column& column);

  // The lambda gets an element and its index, or a key and its value.
  Column apply(const BoundLambda& lambda) const;

  Column lists;  // with no unused elements
  Rows owners;   // for each element, its list's row
};

// What Elements passes on from argument 0.
std::vector<LambdaShape> element_shape(const Arguments& arguments);
std::vector<LambdaShape> indexed_element_shape(const Arguments& arguments);
std::vector<LambdaShape> entry_shape(const Arguments& arguments);

// The `bind` of a function that needs only the result's type.
inline auto with_result_type(Column (*function)(DataType, Columns, BoundLambdas, size_t rows)) {
  return [function](const Binding& binding) -> HigherOrderKernel {
    return std::bind_front(function, binding.result);
  };
}

}  // namespace graft::functions
