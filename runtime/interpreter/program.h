#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/trees/context.h"

namespace graft::interpreter {

using StepId = uint32_t;

// How a step gets its value from its operands.
enum class Form : uint8_t {
  literal,
  input,
  kernel,  // of all the operands
  all_of,
  any_of,
  case_when,  // the operands are conditions and results in turn, and then the ELSE
  coalesce,
  pass_on_error,
};

struct Step {
  Expr expr;
  Form form = Form::kernel;
  uint32_t uses = 0;  // as an operand or a root
  absl::InlinedVector<StepId, 2> operands{};
  uint32_t column = 0;  // of an input
  Column constant{};    // of a literal: one row
  std::shared_ptr<const Kernel> kernel{};
};

// Some expressions as one flat table with their kernels bound. Equal deterministic subexpressions
// are one step, and a chain of ANDs or of ORs is one step.
class Program {
 public:
  Program(const Exprs& roots, Context& context);

  StepId root(size_t index) const { return roots_[index]; }
  const Step& operator[](StepId id) const { return steps_[id]; }

 private:
  std::vector<Step> steps_;
  absl::InlinedVector<StepId, 4> roots_;
};

}  // namespace graft::interpreter
