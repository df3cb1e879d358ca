#include "graft/runtime/interpreter/program.h"

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/runtime/interpreter/builtin_kernels.h"
#include "graft/runtime/interpreter/higher_order_kernel.h"
#include "graft/trees/error.h"

namespace graft::interpreter {
namespace {

Exprs describe_in(const InNode& in, Step& step) {
  step.kernel = membership_kernel(type_of(in.value), in.candidates);
  if (step.kernel) return {in.value};
  step.form = Form::any_of;
  Exprs tests;
  for (const Expr& candidate : in.candidates) tests.push_back(EqualTo(in.value, candidate));
  return tests;
}

Exprs case_operands(const CaseWhenNode& choice) {
  Exprs operands;
  for (const Expr& branch : choice.branches) {
    operands.push_back(branch.as(When)->condition);
    operands.push_back(branch.as(When)->result);
  }
  operands.push_back(choice.otherwise);
  return operands;
}

// Fills in all of a step but its operands, which it returns.
Exprs describe(Step& step, Context& context) {
  const Expr& expr = step.expr;
  if (const auto* literal = expr.as(Literal)) {
    step.form = Form::literal;
    step.constant = repeat(literal->value, 1);
  } else if (const auto* input = expr.as(InputColumn)) {
    step.form = Form::input;
    step.column = input->index;
  } else if (expr.is(And)) {
    step.form = Form::all_of;
    return conjuncts(expr);
  } else if (expr.is(Or)) {
    step.form = Form::any_of;
    return disjuncts(expr);
  } else if (const auto* in = expr.as(In)) {
    return describe_in(*in, step);
  } else if (const auto* choice = expr.as(CaseWhen)) {
    step.form = Form::case_when;
    return case_operands(*choice);
  } else if (expr.is(Coalesce)) {
    step.form = Form::coalesce;
  } else if (expr.is(PassOnError)) {
    step.form = Form::pass_on_error;
  } else if (expr.is(IsNull) || expr.is(IsNotNull)) {
    step.kernel = null_test_kernel(expr.is(IsNull));
  } else if (const auto* sides = expr.as(EqualNullSafe)) {
    step.kernel = null_safe_kernel(bind_kernel(EqualTo(sides->left, sides->right), context));
  } else if (const auto* field = expr.as(GetField)) {
    step.kernel = field_kernel(field->index);
  } else if (expr.is(HigherOrderCall)) {
    step.kernel = higher_order_kernel(Ref<HigherOrderCallKind>(expr), context);
  } else {
    step.kernel = bind_kernel(expr, context);
  }
  return expr.children();
}

}  // namespace

Program::Program(const Exprs& roots, Context& context) {
  absl::flat_hash_map<Expr, StepId> by_value;
  absl::flat_hash_map<const Node*, StepId>
      by_address;  // rand() is not rand(), unless it is one node
  const auto use = [&](Expr expr) {
    while (expr.is(Alias)) expr = without_alias(expr);
    const auto next = static_cast<StepId>(steps_.size());
    const StepId id = deterministic(expr) ? by_value.try_emplace(expr, next).first->second
                                          : by_address.try_emplace(expr.node(), next).first->second;
    if (id == next) steps_.push_back({std::move(expr)});
    ++steps_[id].uses;
    return id;
  };

  for (const Expr& root : roots) {
    if (!resolved(root)) {
      throw internal_error("The expression " + to_string(root) + " is not resolved.");
    }
    roots_.push_back(use(root));
  }
  // The table is its own work list.
  for (StepId id = 0; id < steps_.size(); ++id) {
    for (Expr& operand : describe(steps_[id], context)) {
      const StepId used = use(std::move(operand));
      steps_[id].operands.push_back(used);
    }
  }
}

}  // namespace graft::interpreter
