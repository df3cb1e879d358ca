// Each lambda is a Program of its own, whose batches have a row for each element.

#include "graft/runtime/interpreter/higher_order_kernel.h"

#include <algorithm>
#include <vector>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/interfaces/higher_order.h"
#include "graft/runtime/interpreter/evaluation.h"
#include "graft/trees/cases.h"

namespace graft::interpreter {
namespace {

// Over the parameters, and then the captures.
Expr over_input_columns(const ClosureNode& lambda) {
  return lambda.body.transform(GRAFT_CASES {
    GRAFT_CASE((index, type), LambdaParameter(index, type)) { return InputColumn(index, type); };
    GRAFT_CASE((index, type), LambdaCapture(index, type)) {
      return InputColumn(lambda.arity + index, type);
    };
  });
}

class LambdaProgram {
 public:
  LambdaProgram(const ClosureNode& lambda, Context& context)
      : arity_(lambda.arity), program_({over_input_columns(lambda)}, context) {}

  Column apply(std::span<const Column> parameters, std::span<const Column> captures,
               Selection rows) const {
    std::vector<Column> pieces;
    for (size_t start = 0; start < rows.size || pieces.empty(); start += batch_capacity) {
      Batch batch{.size = std::min(batch_capacity, rows.size - start)};
      for (const Column& parameter : parameters.first(arity_)) {
        batch.columns.push_back(slice(parameter, start, batch.size));
      }
      for (const Column& capture : captures) {
        batch.columns.push_back(rows.rows ? take(capture, {rows.rows + start, batch.size})
                                          : slice(capture, start, batch.size));
      }
      pieces.push_back(Evaluation(program_, batch).result(0, Selection::all(batch.size)));
    }
    return concatenate(pieces);
  }

 private:
  size_t arity_;
  Program program_;
};

class CallKernel final : public Kernel {
 public:
  CallKernel(const Ref<HigherOrderCallKind>& call, Context& context)
      : value_count_(call->values.size()),
        function_(dynamic_cast<const HigherOrderFunction&>(*call->function.definition)
                      .bind({arguments_of(*call), type_of(call), context.get<const Settings>()})) {
    for (const Lambda& lambda : call->lambdas) lambdas_.emplace_back(*lambda.as(Closure), context);
  }

  Column run(std::span<const Column> arguments, size_t rows) const override {
    std::vector<Column> values;
    for (const Column& value : arguments.first(value_count_)) values.push_back(flatten(value));
    const auto captures = arguments.subspan(value_count_);
    std::vector<BoundLambda> bound;
    bound.reserve(lambdas_.size());
    for (const LambdaProgram& lambda : lambdas_) {
      bound.emplace_back([&](std::span<const Column> parameters, Selection owners) {
        return lambda.apply(parameters, captures, owners);
      });
    }
    return function_(values, bound, rows);
  }

 private:
  size_t value_count_;
  HigherOrderKernel function_;
  std::vector<LambdaProgram> lambdas_;
};

}  // namespace

std::shared_ptr<const Kernel> higher_order_kernel(const Ref<HigherOrderCallKind>& call,
                                                  Context& context) {
  return std::make_shared<CallKernel>(call, context);
}

}  // namespace graft::interpreter
