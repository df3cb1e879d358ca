// Spark's ANSI rules for implicit casts. A case sees only a node whose operands do not suit it yet,
// and declines where no cast would help.

#include "graft/algebra/data/coercion.h"

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/widening.h"
#include "graft/algebra/expressions/unresolved.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

bool is_null(const Expr& expr) { return type_of(expr).is(TypeId::null); }
bool is_string(const Expr& expr) { return type_of(expr).is(TypeId::string); }
bool is_boolean(const Expr& expr) { return type_of(expr).is(TypeId::boolean); }
bool is_decimal(const Expr& expr) { return type_of(expr).is(TypeId::decimal); }
bool is_integral(const Expr& expr) { return type_of(expr).is_integral(); }
bool is_untyped(const Expr& expr) { return is_null(expr) || is_string(expr); }
bool is_temporal(const Expr& expr) {
  const DataType type = type_of(expr);
  return type.is_datetime() || type.is_interval() || is_calendar_interval(type);
}

// The node with each child cast to `type`. Absent if there is no type, or nothing to cast.
Expr with_children_as(DataType type, const Expr& node) {
  if (!type) return {};
  const Expr cast = node.map_children([&](const Expr& child) { return cast_to(child, type); });
  return cast.node() == node.node() ? Expr() : cast;
}

// Spares a long list of numbers a Cast for each.
Expr widened_or_cast(const Expr& expr, DataType type) {
  const auto* literal = type_of(expr) == type ? nullptr : expr.as(Literal);
  auto value = literal ? widened_integer(literal->value, type) : std::nullopt;
  return value ? Literal(*std::move(value)) : cast_to(expr, type);
}

DataType common_type_of(const Exprs& values) {
  std::vector<DataType> types;
  for (const Expr& value : values) types.push_back(type_of(value));
  return common_type(types);
}

// An integer as a decimal. A literal takes only the digits that it has, so `price * 2` keeps scale
// that `price * quantity` may have to give up.
Expr to_decimal(const Expr& number) {
  const auto* literal = number.as(Literal);
  if (!literal || !is_integral(number) || literal->value.is_null() ||
      type_of(number).is(TypeId::tinyint)) {
    return cast_to(number, as_decimal(type_of(number)));
  }
  int digits = 1;
  for (Int128 rest = literal->value.wide() / 10; rest != 0; rest /= 10) ++digits;
  return Literal(Value::of_integer(DataType::decimal(digits, 0), literal->value.wide()));
}

// The one type in which an operator takes two numbers.
DataType operand_type(const Expr& op, const Expr& a, const Expr& b) {
  const DataType common = common_type(type_of(a), type_of(b));
  if (!common || !common.user_name().empty()) return {};
  if (!common.is_numeric() && !common.is(TypeId::null)) return {};
  if (common.is(TypeId::decimal)) return common;
  if (op.is(IntegralDivide)) return common.is_floating() ? DataType() : TypeId::bigint;
  return op.is(Divide) || common.is(TypeId::null) ? TypeId::float64 : common;
}

}  // namespace

// CoerceArithmetic: the operands of an arithmetic operator get the types that it takes.
GRAFT_RULE_TO(CoerceArithmetic, Expr, .mandatory = true) {
  // Dates, timestamps and intervals have overloads of the operator's function.
  GRAFT_CASE((op, a, b), op = Arithmetic(a, b), when(is_temporal(a) || is_temporal(b))) {
    return call(op.facts().function, {a, b}, context);
  };
  GRAFT_CASE((op), op = commutes(Arithmetic(that(is_decimal), that(is_integral)))) {
    return op.map_children(to_decimal);
  };
  GRAFT_CASE((op, a, b), op = Arithmetic(a, b)) {
    return with_children_as(operand_type(op, a, b), op);
  };
  GRAFT_CASE((x), Negate(x), when(is_calendar_interval(type_of(x)))) {
    return Subtract(unresolved_call("make_interval", {}), x);
  };
  GRAFT_CASE((x), Negate(x = that(is_untyped))) { return Negate(cast_to(x, TypeId::float64)); };
}

// CoerceComparisons: the sides of a comparison, or the values of an IN, get one type.
GRAFT_RULE_TO(CoerceComparisons, Expr, .mandatory = true) {
  GRAFT_CASE((test), test = commutes(Comparison(that(is_decimal), that(is_integral)))) {
    return test.map_children(to_decimal);
  };
  GRAFT_CASE((test, a, b), test = Comparison(a, b)) {
    return with_children_as(positional_common_type(type_of(a), type_of(b)), test);
  };
  GRAFT_CASE((test, value, candidates), test = In(value, candidates)) {
    DataType type = type_of(value);
    for (const Expr& candidate : candidates) {
      if (type) type = positional_common_type(type, type_of(candidate));
    }
    constexpr size_t long_list = 100;
    if (!type || candidates.size() < long_list) return with_children_as(type, test);
    return test.map_children([&](const Expr& child) { return widened_or_cast(child, type); });
  };
}

// CoerceBooleans: an untyped operand of AND, OR, NOT or WHEN becomes a BOOLEAN.
GRAFT_RULE_TO(CoerceBooleans, Expr, .mandatory = true) {
  GRAFT_CASE((logic), logic = Not(that(is_untyped)) | Connective(that(is_null), that(is_null)) |
                              commutes(Connective(that(is_untyped), that(is_boolean)))) {
    return with_children_as(TypeId::boolean, logic);
  };
  GRAFT_CASE((condition, result), When(condition = that(is_null), result)) {
    return When(cast_to(condition, TypeId::boolean), result);
  };
}

// CoerceStrings: the operands of LIKE and of the other string tests become strings.
GRAFT_RULE_TO(CoerceStrings, Expr, .mandatory = true) {
  GRAFT_CASE((test, a, b), test = Like(a, b, _) | StringTest(a, b),
             when(can_cast_implicitly(type_of(a), TypeId::string) &&
                  can_cast_implicitly(type_of(b), TypeId::string))) {
    return with_children_as(TypeId::string, test);
  };
}

// CoerceBranches: all that an expression may give has one type.
GRAFT_RULE_TO(CoerceBranches, Expr, .mandatory = true) {
  GRAFT_CASE((first, values), first = Coalesce(values)) {
    return with_children_as(common_type_of(values), first);
  };
  GRAFT_CASE((choice), choice = CaseWhen.where()) {
    const DataType type = common_type_of(choice.children());
    if (!type) return {};
    return choice.map_children([&](const Expr& part) {
      const auto* branch = part.as(When);
      return branch ? When(branch->condition, cast_to(branch->result, type)) : cast_to(part, type);
    });
  };
}

// CoerceInSubqueries: the values of an IN and the columns of its subquery get the same types.
GRAFT_RULE_TO(CoerceInSubqueries, Expr, .mandatory = true) {
  GRAFT_CASE((values, plan), InSubquery(values, plan),
             when(values.size() == output_of(plan).size())) {
    std::vector<DataType> types;
    Exprs cast;
    for (const AttributeRef& column : output_of(plan)) {
      const Expr& value = values[types.size()];
      types.push_back(positional_common_type(type_of(value), column->type));
      if (!types.back() || !types.back().is_orderable()) return {};
      cast.push_back(cast_to(value, types.back()));
    }
    return InSubquery(std::move(cast), cast_columns(plan, types, context));
  };
}

}  // namespace graft::analyzer
