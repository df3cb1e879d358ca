#include "graft/algebra/expressions/builders.h"

#include <fmt/format.h>

#include <utility>

#include "graft/algebra/expressions/operators.h"
#include "graft/trees/error.h"

namespace graft {

Expr aggregate_like(const Ref<AggregateCallKind>& model, std::string_view function, Expr argument,
                    Context& context) {
  const Expr plain = call(function, {std::move(argument)}, context);
  const auto* aggregate = plain.as(AggregateCall);
  if (!aggregate) throw internal_error(fmt::format("`{}` is no aggregate function.", function));
  return AggregateCall(aggregate->function, aggregate->arguments, model->distinct, model->filter);
}

Expr unscaled_value(Expr decimal, Context& context) {
  return call("unscaled_value", {std::move(decimal)}, context);
}

Expr make_decimal(Expr unscaled, DataType type, Context& context) {
  return call("make_decimal",
              {std::move(unscaled), Literal(type.precision()), Literal(type.scale())}, context);
}

}  // namespace graft
