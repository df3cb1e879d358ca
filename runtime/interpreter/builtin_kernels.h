#pragma once

// Kernels for the nodes that name no registered function.

#include <cstddef>
#include <memory>

#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/function.h"

namespace graft::interpreter {

std::shared_ptr<const Kernel> null_test_kernel(bool wants_null);
// `<=>`, from the kernel of `=`.
std::shared_ptr<const Kernel> null_safe_kernel(std::shared_ptr<const Kernel> equal);
std::shared_ptr<const Kernel> field_kernel(size_t index);
// Looks its one argument up among the candidates. Null unless they are some scalar Literals.
std::shared_ptr<const Kernel> membership_kernel(DataType type, const Exprs& candidates);

}  // namespace graft::interpreter
