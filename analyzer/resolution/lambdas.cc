// A lambda's body is resolved with a column for each parameter, and then closed: see lambda.h.

#include "graft/analyzer/resolution/lambdas.h"

#include <absl/strings/match.h>

#include "graft/algebra/expressions/lambda.h"
#include "graft/algebra/interfaces/higher_order.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/resolution/resolver.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

// Keeps the search for what to capture linear in the size of the body.
constexpr size_t max_captured_nodes = 64;

struct OpenLambda {
  Attributes parameters;
  Expr body;
};

Expr resolve_here(const Expr& expr, Context& context) {
  return resolve(expr, *context.get<Resolver>().scopes.back(), context);
}

void refuse_subqueries(const Expr& body) {
  if (!has_subquery(body)) return;
  throw Error("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION",
              "A lambda cannot hold a subquery.", body.origin());
}

Attributes declare_parameters(const Ref<UnresolvedLambdaKind>& lambda, const LambdaShape& shape,
                              Context& context) {
  const size_t count = lambda->parameters.size();
  const size_t most = shape.parameters.size();
  if (count > most || count + shape.optional < most) {
    throw Error("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
                fmt::format("This lambda must take {}{} parameter{}, not {}.",
                            shape.optional > 0 ? fmt::format("{} to ", most - shape.optional) : "",
                            most, most == 1 ? "" : "s", count),
                lambda.origin());
  }
  Attributes parameters;
  for (const std::string& name : lambda->parameters) {
    for (const AttributeRef& earlier : parameters) {
      if (!absl::EqualsIgnoreCase(earlier->name, name)) continue;
      throw Error("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES",
                  fmt::format("This lambda has two parameters named `{}`.", name), lambda.origin());
    }
    parameters.push_back(new_attribute({name, shape.parameters[parameters.size()]}, context));
  }
  return parameters;
}

// Any other expression in a lambda's place is the body of one that has no parameters.
OpenLambda resolve_lambda(const Expr& argument, const LambdaShape& shape, Context& context) {
  OpenLambda open{{}, argument};
  if (const auto* lambda = argument.as(UnresolvedLambda)) {
    open = {declare_parameters(Ref<UnresolvedLambdaKind>(argument), shape, context), lambda->body};
  }
  refuse_subqueries(open.body);
  const Names names(open.parameters);
  auto& scopes = context.get<Resolver>().lambda_scopes;
  std::vector<const Names*> deeper = scopes;
  deeper.push_back(&names);
  const Override inside(scopes, std::move(deeper));
  open.body = resolve_here(open.body, context);
  refuse_subqueries(open.body);  // one that an alias stands for
  return open;
}

// Whatever has one value for the whole row is captured, unless it can fail: there may be no element
// that reaches it. Ids from `first_id` on were made inside the lambda.
Lambda close(const OpenLambda& open, uint32_t first_id, Exprs& captures) {
  const ColumnSet own(open.parameters);
  const auto is_captured = [&](const Expr& part) {
    if (const auto* draw = part.as(Draw)) return draw->id < first_id;
    return part.size() <= max_captured_nodes && !part.is(When) && !foldable(part) &&
           !can_fail(part) && deterministic(part) && !references(part).intersects(own);
  };
  Substitution parameters;
  for (const AttributeRef& parameter : open.parameters) {
    const auto index = static_cast<uint32_t>(parameters.size());
    parameters[parameter->id] = LambdaParameter(index, parameter->type);
  }
  const Expr captured = open.body.transform_down(GRAFT_CASES {
    GRAFT_CASE((part), part = any<Expr>(), when(is_captured(part))) {
      const auto index =
          static_cast<uint32_t>(std::ranges::find(captures, part) - captures.begin());
      if (index == captures.size()) captures.push_back(part);
      return LambdaCapture(index, type_of(part));
    };
  });
  // The copies of a draw are one node, which the interpreter evaluates once for each element.
  const Expr body = captured.transform(GRAFT_CASES {
    GRAFT_CASE((value), Draw(value, _)) { return value; };
  });
  return Closure(static_cast<uint32_t>(open.parameters.size()), substitute(body, parameters));
}

Expr resolve_call(const FunctionRef& name, const HigherOrderFunction& function, Exprs arguments,
                  Context& context) {
  function.check_count(arguments);
  const auto values = std::span(arguments).first(function.value_count());
  for (Expr& value : values) value = resolve_here(value, context);

  const uint32_t first_id = context.fresh_id();
  const std::vector<LambdaShape> shapes = function.shapes(values);
  std::vector<OpenLambda> open;
  for (Expr& argument : std::span(arguments).subspan(values.size())) {
    open.push_back(resolve_lambda(argument, shapes.at(open.size()), context));
    argument = open.back().body;
  }

  const Signature signature = function.resolve(arguments);
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = cast_to(arguments[i], signature.parameters.at(i));
  }
  Lambdas lambdas;
  Exprs captures;
  for (OpenLambda& lambda : open) {
    lambda.body = arguments[values.size() + lambdas.size()];
    lambdas.push_back(close(lambda, first_id, captures));
  }
  return HigherOrderCall(name, Exprs(values.begin(), values.end()), std::move(lambdas),
                         std::move(captures));
}

}  // namespace

bool involves_lambda(const Expr& expr) {
  const auto is_lambda = [](const Expr& argument) { return argument.is(UnresolvedLambda); };
  const auto* function = expr.as(UnresolvedFunction);
  return function ? std::ranges::any_of(function->arguments, is_lambda) : is_lambda(expr);
}

std::optional<Names::Match> find_lambda_parameter(NameSpan name, Context& context) {
  const auto& scopes = context.get<Resolver>().lambda_scopes;
  for (size_t i = scopes.size(); i-- > 0;) {
    if (const auto match = scopes[i]->find(name)) return match;
  }
  return std::nullopt;
}

void refuse_lambda_parameters(const Expr& expr, Context& context) {
  for (const Names* scope : context.get<Resolver>().lambda_scopes) {
    for (const NamedColumn& parameter : scope->columns()) {
      if (!references(expr).contains(parameter.value.as(Attribute)->id)) continue;
      throw unsupported(fmt::format("{} over the parameter of a lambda", quoted(expr)));
    }
  }
}

// ResolveLambdas: the values of a higher-order function give its lambdas' parameters their types.
GRAFT_RULE_TO(ResolveLambdas, Expr, .mandatory = true) {
  GRAFT_CASE((name, arguments), UnresolvedFunction(name, arguments, false, Expr())) {
    const FunctionRef found(name, context.get<const Registry>().find<Function>(name));
    const auto* function = dynamic_cast<const HigherOrderFunction*>(found.definition.get());
    return function ? resolve_call(found, *function, arguments, context) : Expr();
  };
}

// RefuseStrayLambdas: the rules on functions expect resolved arguments, so this comes before them.
GRAFT_RULE_TO(RefuseStrayLambdas, Expr, .mandatory = true) {
  GRAFT_CASE((expr), expr = UnresolvedFunction.where() | UnresolvedLambda.where(),
             when(involves_lambda(expr))) {
    const auto* use = expr.as(UnresolvedFunction);
    throw Error("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
                use ? fmt::format("`{}` is no function that takes a lambda.", use->name)
                    : "A lambda can only be the argument of a function such as transform().");
  };
}

}  // namespace graft::analyzer
