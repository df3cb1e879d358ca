#include "graft/algebra/expressions/retype.h"

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/expressions/lambda.h"
#include "graft/algebra/interfaces/higher_order.h"

namespace graft {
namespace {

// Gives an Attribute or a LambdaVariable its new type.
using RetypeLeaf = absl::FunctionRef<Expr(const Expr&)>;

Expr with_leaves(const Expr& expr, RetypeLeaf retype_leaf);

uint32_t moved_field(DataType before, DataType after, uint32_t index) {
  if (const auto position = position_in(after, before, index)) return *position;
  throw internal_error(fmt::format("The field `{}` is read, but was left out of {}.",
                                   before.fields()[index].name, to_string(after)));
}

Expr with_fitting_lambdas(const Ref<HigherOrderCallKind>& call) {
  const auto shapes =
      dynamic_cast<const HigherOrderFunction&>(*call->function.definition).shapes(call->values);
  Lambdas lambdas;
  for (const Lambda& lambda : call->lambdas) {
    const auto& parameters = shapes[lambdas.size()].parameters;
    const Expr body = with_leaves(lambda.as(Closure)->body, [&](const Expr& variable) -> Expr {
      const uint32_t index = variable.as(LambdaVariable)->index;
      if (variable.is(LambdaParameter)) return LambdaParameter(index, parameters[index]);
      return LambdaCapture(index, type_of(call->captures[index]));
    });
    lambdas.push_back(Closure(lambda.as(Closure)->arity, body));
  }
  return call.with(HigherOrderCall.lambdas = lambdas);
}

// `after` is `before` with other children.
Expr fitted(const Expr& before, const Expr& after) {
  if (const auto* field = after.as(GetField)) {
    const uint32_t index =
        moved_field(type_of(before.as(GetField)->child), type_of(field->child), field->index);
    return Ref<GetFieldKind>(after).with(GetField.index = index);
  }
  if (const auto* call = after.as(Call); call && call->function == "[].field") {
    const Expr& records = call->arguments[0];
    const uint32_t index =
        moved_field(type_of(before.as(Call)->arguments[0]).element(), type_of(records).element(),
                    call->arguments[1].as(Literal)->value.integer());
    const Exprs arguments{records, Literal(static_cast<int32_t>(index))};
    return Ref<CallKind>(after).with(Call.arguments = arguments);
  }
  return after.is(HigherOrderCall) ? with_fitting_lambdas(Ref<HigherOrderCallKind>(after)) : after;
}

// Not a transform, whose cases see a node only with its new children.
Expr with_leaves(const Expr& expr, RetypeLeaf retype_leaf) {
  absl::flat_hash_map<const Node*, Expr> done;
  const auto is_new = [&](const Tree& node) {
    return Expr::holds(node) && !done.contains(node.node());
  };
  walk_up(expr, is_new, [&](const Tree& node) {
    const Expr before(node);
    Expr after = before.map_children([&](const Expr& child) { return done.at(child.node()); });
    if (before.is(Attribute) || before.is(LambdaVariable)) {
      after = retype_leaf(before);
    } else if (after.node() != before.node()) {
      after = fitted(before, after);
    }
    done.emplace(node.node(), std::move(after));
  });
  return done.at(expr.node());
}

}  // namespace

Expr retyped(const Expr& expr, const ColumnTypes& types) {
  if (types.empty()) return expr;
  return with_leaves(expr, [&](const Expr& leaf) {
    const auto found = types.find(leaf.as(Attribute)->id);
    return found == types.end() ? leaf : AttributeRef(leaf).with(Attribute.type = found->second);
  });
}

}  // namespace graft
