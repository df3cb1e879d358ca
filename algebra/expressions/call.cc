#include "graft/algebra/expressions/call.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/prepared_function.h"
#include "graft/rules/registry.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

// Nothing unless the arguments have exactly the types that the function asks for.
std::optional<Signature> exact_signature(const FunctionRef& function, const Exprs& arguments) {
  if (!function.definition) return std::nullopt;
  try {
    Signature signature = function.definition->resolve(arguments);
    if (!std::ranges::equal(signature.parameters, arguments, {}, {}, type_of)) return std::nullopt;
    return signature;
  } catch (const Error&) {
    return std::nullopt;  // the analyzer asks again, and reports it
  }
}

void describe_call(const Signature& signature, ExprFacts& facts) {
  facts.type = signature.result;
  facts.can_fail |= signature.can_fail;
  facts.deterministic &= signature.deterministic;
}

// A function that insists on a Literal gets one for any argument that needs no row.
Signature resolve_folding(const Function& function, Exprs& arguments, Context& context) {
  try {
    return function.resolve(arguments);
  } catch (const Error& error) {
    if (error.error_class().find("NON_FOLDABLE") == std::string::npos) throw;
  }
  for (Expr& argument : arguments) {
    if (argument.is(Literal) || !foldable(argument)) continue;
    argument =
        Literal(context.get<const Evaluator>().evaluate(argument, context)).at(argument.origin());
  }
  return function.resolve(arguments);
}

Expr call_node(const FunctionRef& function, const Exprs& arguments) {
  const bool aggregates = dynamic_cast<const AggregateFunction*>(function.definition.get());
  return aggregates ? AggregateCall(function, arguments, false, Expr()) : Call(function, arguments);
}

}  // namespace

GRAFT_BEHAVIOUR(Call) {
  const auto signature = exact_signature(node->function, node->arguments);
  if (!signature) return;
  describe_call(*signature, facts);
  facts.nullable = !signature->never_null && (facts.nullable || signature->gives_null);
  facts.strict = signature->strict && !signature->never_null;
  facts.function = node->function.name;
}

GRAFT_BEHAVIOUR(AggregateCall) {
  const auto signature = exact_signature(node->function, node->arguments);
  if (!signature || (node->filter && !type_of(node->filter).is(TypeId::boolean))) return;
  describe_call(*signature, facts);
  facts.nullable = !signature->never_null;  // it may get no rows
  facts.foldable = false;
}

Expr call(std::string_view name, Exprs arguments, Context& context) {
  const FunctionRef function(absl::AsciiStrToLower(name),
                             context.get<const Registry>().find<Function>(name));
  if (!function.definition) {
    throw Error("UNRESOLVED_ROUTINE", fmt::format("There is no function named `{}`.", name));
  }
  arguments = prepared_arguments(*function.definition, std::move(arguments), context);
  const Signature signature = resolve_folding(*function.definition, arguments, context);
  if (signature.parameters.size() != arguments.size()) {
    throw internal_error(fmt::format("The function `{}` gave {} parameter types for {} arguments.",
                                     name, signature.parameters.size(), arguments.size()));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = cast_to(std::move(arguments[i]), signature.parameters[i]);
  }
  Expr result = call_node(function, arguments);
  if (resolved(result)) return result;

  // The signature depends on the value of a literal, which its cast has hidden.
  for (Expr& argument : arguments) {
    if (!argument.is(Cast) || !foldable(argument)) continue;
    argument = Literal(context.get<const Evaluator>().evaluate(argument, context));
  }
  return call_node(function, arguments);
}

}  // namespace graft
