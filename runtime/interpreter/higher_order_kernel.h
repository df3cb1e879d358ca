#pragma once

#include <memory>

#include "graft/algebra/expressions/lambda.h"
#include "graft/algebra/interfaces/function.h"

namespace graft::interpreter {

// Its arguments are the call's values, and then its captures.
std::shared_ptr<const Kernel> higher_order_kernel(const Ref<HigherOrderCallKind>& call,
                                                  Context& context);

}  // namespace graft::interpreter
