#include "graft/algebra/interfaces/prepared_function.h"

#include <utility>

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/interfaces/phases.h"

namespace graft {
namespace {

class PreparedFunction final : public ScalarFunction {
 public:
  PreparedFunction(std::string_view name, Prepare prepare, Resolve resolve, BindKernel bind)
      : name_(name),
        prepare_(std::move(prepare)),
        resolve_(std::move(resolve)),
        bind_(std::move(bind)) {}

  Exprs prepare(const Exprs& arguments, Context& context) const {
    return prepare_({name_, arguments}, context);
  }
  Signature resolve(std::span<const Expr> arguments) const override {
    return resolve_({name_, arguments});
  }
  KernelPtr bind(const Binding& binding) const override { return bind_(binding); }

 private:
  std::string name_;
  Prepare prepare_;
  Resolve resolve_;
  BindKernel bind_;
};

}  // namespace

void define_prepared_function(Module& module, Names names, const Prepare& prepare,
                              const Resolve& resolve, const BindKernel& bind) {
  for (const std::string_view name : names) {
    module.provide(name, std::make_shared<PreparedFunction>(name, prepare, resolve, bind));
  }
}

Exprs prepared_arguments(const Function& function, Exprs arguments, Context& context) {
  const auto* prepared = dynamic_cast<const PreparedFunction*>(&function);
  return prepared ? prepared->prepare(arguments, context) : std::move(arguments);
}

Expr folded(const Expr& expr, Context& context) {
  if (expr.is(Literal) || !foldable(expr)) return expr;
  return Literal(context.get<const Evaluator>().evaluate(expr, context)).at(expr.origin());
}

}  // namespace graft
