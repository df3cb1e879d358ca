#include "graft/algebra/expressions/lambda.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/higher_order.h"
#include "graft/trees/cases.h"
#include "graft/trees/error.h"
#include "graft/trees/walk.h"

namespace graft {
namespace {

bool reads_what_it_gets(const ClosureNode& lambda, const LambdaShape& shape,
                        const Exprs& captures) {
  if (lambda.arity > shape.parameters.size()) return false;
  return std::ranges::all_of(collect(lambda.body, LambdaVariable), [&](const auto& variable) {
    const uint32_t index = variable->index;
    return variable.is(LambdaParameter)
               ? index < lambda.arity && shape.parameters[index] == variable->type
               : index < captures.size() && type_of(captures[index]) == variable->type;
  });
}

std::optional<Signature> exact_signature(const HigherOrderCallNode& call, const Exprs& arguments) {
  const auto* function = dynamic_cast<const HigherOrderFunction*>(call.function.definition.get());
  if (!function || call.values.size() != function->value_count() ||
      !std::ranges::all_of(arguments, [](const Expr& argument) { return resolved(argument); })) {
    return std::nullopt;
  }
  try {
    Signature signature = function->resolve(arguments);
    if (!std::ranges::equal(signature.parameters, arguments, {}, {}, type_of)) return std::nullopt;
    const std::vector<LambdaShape> shapes = function->shapes(call.values);
    for (size_t i = 0; i < call.lambdas.size(); ++i) {
      if (!reads_what_it_gets(*call.lambdas[i].as(Closure), shapes.at(i), call.captures)) {
        return std::nullopt;
      }
    }
    return signature;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Exprs arguments_of(const HigherOrderCallNode& call) {
  Exprs arguments = call.values;
  for (const Lambda& lambda : call.lambdas) arguments.push_back(lambda.as(Closure)->body);
  return arguments;
}

GRAFT_BEHAVIOUR(LambdaVariable) {
  facts.type = node->type;
  facts.nullable = true;
  facts.foldable = false;
}

// Never strict, since a capture that is NULL decides nothing.
GRAFT_BEHAVIOUR(HigherOrderCall) {
  const Exprs arguments = arguments_of(*node);
  const auto signature = exact_signature(*node, arguments);
  if (!signature) return;
  facts.type = signature->result;
  facts.nullable = !signature->never_null && (facts.nullable || signature->gives_null);
  facts.can_fail |= signature->can_fail;
  facts.deterministic &= signature->deterministic;
  for (const Expr& argument : arguments) {
    facts.can_fail |= can_fail(argument);
    facts.deterministic &= deterministic(argument);
  }
}

// The brief form is Spark's, which gives every variable the same name.
GRAFT_SHOW(UnresolvedLambda) {
  if (!out.brief()) {
    out << '(' << absl::StrJoin(node->parameters, ", ") << ") -> " << node->body;
    return;
  }
  const Expr variable = unresolved_call("namedlambdavariable", {});
  const Expr body = node->body.transform(GRAFT_CASES {
    GRAFT_CASE((name), UnresolvedColumn(name)) {
      const auto is_it = [&](const auto& known) { return absl::EqualsIgnoreCase(known, name[0]); };
      if (std::ranges::none_of(node->parameters, is_it)) return {};
      Expr value = variable;
      for (size_t i = 1; i < name.size(); ++i) value = UnresolvedField(value, name[i]);
      return value;
    };
  });
  out << "lambdafunction(" << body << ", " << Exprs(node->parameters.size(), variable) << ')';
}

GRAFT_SHOW(LambdaVariable) {
  out << (node.is(LambdaParameter) ? '$' : '@') << std::to_string(node->index);
}

GRAFT_SHOW(Closure) {
  out << '(';
  for (uint32_t i = 0; i < node->arity; ++i) out << (i == 0 ? "$" : ", $") << std::to_string(i);
  out << ") -> " << node->body;
}

GRAFT_SHOW(HigherOrderCall) {
  out << node->function.name << '(' << node->values;
  for (const Lambda& lambda : node->lambdas) out << ", " << lambda;
  if (!node->captures.empty()) out << " WITH " << node->captures;
  out << ')';
}

}  // namespace graft
