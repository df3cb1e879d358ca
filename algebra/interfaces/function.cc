#include "graft/algebra/interfaces/function.h"

#include <fmt/format.h>

#include "graft/algebra/expressions/call.h"
#include "graft/rules/registry.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

template <class Interface>
auto bind_as(const Function* function, const Expr& expr, const Exprs& arguments, Context& context) {
  const auto* typed = dynamic_cast<const Interface*>(function);
  if (!typed || !resolved(expr)) {
    throw internal_error(fmt::format("The expression {} cannot be evaluated.", to_string(expr)));
  }
  try {
    return typed->bind({arguments, type_of(expr), context.get<const Settings>()});
  } catch (Error& error) {
    error.locate(expr.origin());
    throw;
  }
}

}  // namespace

std::shared_ptr<const Kernel> bind_kernel(const Expr& expr, Context& context) {
  if (const auto* call = expr.as(Call)) {
    return bind_as<ScalarFunction>(call->function.definition.get(), expr, call->arguments, context);
  }
  const std::string_view name = expr.facts().function;
  const auto function = context.get<const Registry>().find<Function>(name);
  if (!function && !name.empty()) {
    throw Error("UNRESOLVED_ROUTINE",
                fmt::format("No module provides the function `{}`, which {} needs.", name,
                            expr.kind().name),
                expr.origin());
  }
  return bind_as<ScalarFunction>(function.get(), expr, expr.children(), context);
}

std::shared_ptr<const Accumulator> bind_accumulator(const Expr& aggregate_call, Context& context) {
  const auto* call = aggregate_call.as(AggregateCall);
  if (!call) throw internal_error(to_string(aggregate_call) + " is not an aggregate call.");
  return bind_as<AggregateFunction>(call->function.definition.get(), aggregate_call,
                                    call->arguments, context);
}

}  // namespace graft
