#include "graft/session/frame/col.h"

#include "graft/algebra/expressions/unresolved_window.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/session/frame/deferred.h"
#include "graft/session/frame/over.h"

namespace graft {

using frames::without_name;

namespace {

Expr operand(const Col& column) { return without_name(column.expr()); }

Expr one_value(const Expr& expr) {
  if (expr.is(SortOrder)) {
    throw Error("INVALID_COLUMN_METHOD", "asc(), desc() and their kin are only for order_by().");
  }
  if (expr.is(Tuple)) throw Error("INVALID_USAGE_OF_STAR_OR_REGEX", "`*` is not one value.");
  return expr;
}

Col function(const char* name, const auto&... operands) {
  return Col(unresolved_call(name, {operand(operands)...}));
}

// The node that a method goes on from.
template <class Kind>
Ref<Kind> require(const Expr& expr, Kind kind, std::string_view method, std::string_view what) {
  if (expr.is(kind)) return Ref<Kind>(expr);
  throw Error("INVALID_COLUMN_METHOD", fmt::format("{}() must follow {}.", method, what));
}

Ref<UnresolvedFunctionKind> function_call(const Expr& expr, std::string_view method) {
  return require(expr, UnresolvedFunction, method, "the call of a function");
}

Ref<UnresolvedCaseKind> open_case(const Expr& expr, std::string_view method) {
  const auto choice = require(expr, UnresolvedCase, method, "when()");
  if (!choice->otherwise) return choice;
  throw Error("INVALID_COLUMN_METHOD", fmt::format("{}() cannot follow otherwise().", method));
}

Ref<SortOrderKind> sort_key(const Expr& expr) {
  return Ref<SortOrderKind>(expr.is(SortOrder) ? expr : SortOrder(without_name(expr), true, true));
}

}  // namespace

Value to_value(std::nullptr_t) { return {}; }
Value to_value(std::string_view text) { return std::string(text); }
Value to_value(std::chrono::sys_days day) {
  return Value::of_integer(TypeId::date, day.time_since_epoch().count());
}
Value to_value(std::chrono::sys_time<std::chrono::microseconds> time) {
  return Value::of_integer(TypeId::timestamp, time.time_since_epoch().count());
}

Value integer_value(Int128 value, size_t signed_bytes) {
  // A size_t is mostly a count, which SQL has as a bigint.
  if (value > INT64_MAX) return Value::of_integer(DataType::decimal(20, 0), value);
  constexpr std::array types = {TypeId::tinyint, TypeId::smallint, TypeId::integer, TypeId::bigint};
  return Value::of_integer(types[std::min(std::countr_zero(signed_bytes), 3)], value);
}

Expr Col::literal(Value value) { return Literal(std::move(value)); }

Col Col::as(std::string name) const {
  return Col(UnresolvedAlias(operand(*this), std::move(name)));
}
Col Col::as(std::initializer_list<std::string> names) const {
  return Col(MultiAlias(operand(*this), ColumnNames(names)));
}
Col Col::cast(DataType type) const { return Col(Cast(operand(*this), type)); }
Col Col::cast(std::string_view type) const {
  return Col(frames::CastToNamedType(operand(*this), std::string(type), false));
}
Col Col::try_cast(DataType type) const { return Col(TryCast(operand(*this), type)); }
Col Col::try_cast(std::string_view type) const {
  return Col(frames::CastToNamedType(operand(*this), std::string(type), true));
}
Col Col::operator[](const Col& key) const { return function("[]", *this, key); }

Col Col::is_null() const { return Col(IsNull(operand(*this))); }
Col Col::is_not_null() const { return Col(IsNotNull(operand(*this))); }
Col Col::eq_null_safe(const Col& other) const {
  return Col(EqualNullSafe(operand(*this), operand(other)));
}
Col Col::between(const Col& low, const Col& high) const {
  return function("between", *this, low, high);
}
Col Col::is_in(const Cols& candidates) const {
  return candidates.empty() ? lit(false) : Col(In(operand(*this), frames::exprs_of(candidates)));
}
Col Col::like(const Col& pattern) const { return function("like", *this, pattern); }
Col Col::rlike(const Col& pattern) const { return function("rlike", *this, pattern); }
Col Col::starts_with(const Col& prefix) const { return function("startswith", *this, prefix); }
Col Col::ends_with(const Col& suffix) const { return function("endswith", *this, suffix); }
Col Col::contains(const Col& part) const { return function("contains", *this, part); }

Col Col::when(const Col& condition, const Col& result) const {
  const auto choice = open_case(expr_, "when");
  Exprs tests = choice->tests;
  Exprs results = choice->results;
  tests.push_back(operand(condition));
  results.push_back(operand(result));
  return Col(UnresolvedCase(Expr(), std::move(tests), std::move(results), Expr()));
}
Col Col::otherwise(const Col& result) const {
  return Col(open_case(expr_, "otherwise").with(UnresolvedCase.otherwise = operand(result)));
}

Col Col::distinct() const {
  return Col(function_call(expr_, "distinct").with(UnresolvedFunction.distinct = true));
}
Col Col::filter(const Col& condition) const {
  return Col(function_call(expr_, "filter").with(UnresolvedFunction.filter = operand(condition)));
}
Col Col::over(const Over& window) const {
  const auto use = function_call(expr_, "over");
  return Col(UnresolvedWindow(use->name, use->arguments, use->distinct, use->filter, false,
                              window.spec()));
}
Col Col::ignore_nulls() const {
  const auto with_true = [](Exprs arguments) {
    arguments.push_back(Literal(true));
    return arguments;
  };
  if (const auto* use = expr_.as(UnresolvedFunction); use && ignores_nulls_by_argument(use->name)) {
    return Col(
        UnresolvedFunction(use->name, with_true(use->arguments), use->distinct, use->filter));
  }
  const auto window = require(expr_, UnresolvedWindow, "ignore_nulls", "over()");
  if (ignores_nulls_by_argument(window->name)) {
    return Col(window.with(UnresolvedWindow.arguments = with_true(window->arguments)));
  }
  return Col(window.with(UnresolvedWindow.ignore_nulls = true));
}

Col Col::asc() const { return Col(SortOrder(sort_key(expr_)->child, true, true)); }
Col Col::desc() const { return Col(SortOrder(sort_key(expr_)->child, false, false)); }
Col Col::nulls_first() const { return Col(sort_key(expr_).with(SortOrder.nulls_first = true)); }
Col Col::nulls_last() const { return Col(sort_key(expr_).with(SortOrder.nulls_first = false)); }

Col Col::operator-() const { return Col(Negate(operand(*this))); }
Col Col::operator!() const { return Col(Not(operand(*this))); }
Col Col::operator~() const { return function("~", *this); }

Col operator+(const Col& a, const Col& b) { return Col(Add(operand(a), operand(b))); }
Col operator-(const Col& a, const Col& b) { return Col(Subtract(operand(a), operand(b))); }
Col operator*(const Col& a, const Col& b) { return Col(Multiply(operand(a), operand(b))); }
Col operator/(const Col& a, const Col& b) { return Col(Divide(operand(a), operand(b))); }
Col operator%(const Col& a, const Col& b) { return Col(Remainder(operand(a), operand(b))); }
Col operator==(const Col& a, const Col& b) { return Col(EqualTo(operand(a), operand(b))); }
Col operator!=(const Col& a, const Col& b) { return !(a == b); }
Col operator<(const Col& a, const Col& b) { return Col(LessThan(operand(a), operand(b))); }
Col operator<=(const Col& a, const Col& b) { return Col(LessThanOrEqual(operand(a), operand(b))); }
Col operator>(const Col& a, const Col& b) { return Col(GreaterThan(operand(a), operand(b))); }
Col operator>=(const Col& a, const Col& b) {
  return Col(GreaterThanOrEqual(operand(a), operand(b)));
}
Col operator&&(const Col& a, const Col& b) { return Col(And(operand(a), operand(b))); }
Col operator||(const Col& a, const Col& b) { return Col(Or(operand(a), operand(b))); }
Col operator&(const Col& a, const Col& b) { return function("&", a, b); }
Col operator|(const Col& a, const Col& b) { return function("|", a, b); }
Col operator^(const Col& a, const Col& b) { return function("^", a, b); }

Col col(std::string_view name) {
  NameParts parts = frames::name_parts(name);
  if (name != "*" && !name.ends_with(".*")) return Col(UnresolvedColumn(std::move(parts)));
  parts.pop_back();
  return Col(Star(std::move(parts), Exprs()));
}

Col expr(std::string_view sql) { return Col(frames::SqlText(std::string(sql))); }

namespace frames {

NameParts name_parts(std::string_view name) {
  NameParts parts(1);
  bool quoted = false;
  for (size_t i = 0; i < name.size(); ++i) {
    if (quoted && name.substr(i).starts_with("``")) {
      parts.back() += name[i++];
    } else if (name[i] == '`') {
      quoted = !quoted;
    } else if (name[i] == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += name[i];
    }
  }
  if (!quoted) return parts;
  throw Error("INVALID_ATTRIBUTE_NAME_SYNTAX",
              fmt::format("The name {} opens a backtick that it does not close.", name));
}

Exprs exprs_of(const Cols& columns) {
  Exprs exprs;
  exprs.reserve(columns.size());
  for (const Col& column : columns) exprs.push_back(column.expr());
  return exprs;
}

Exprs spread(const Cols& columns) {
  Exprs exprs;
  for (const Col& column : columns) {
    if (const auto* all = column.expr().as(Tuple)) {
      exprs.insert(exprs.end(), all->values.begin(), all->values.end());
    } else {
      exprs.push_back(one_value(column.expr()));
    }
  }
  return exprs;
}

Exprs sort_keys(const Cols& keys) {
  Exprs order;
  for (const Col& key : keys) {
    for (const Expr& one : key.expr().is(Tuple) ? spread({key}) : Exprs{key.expr()})
      order.push_back(sort_key(one));
  }
  return order;
}

Expr without_name(const Expr& expr) {
  const auto* alias = expr.as(UnresolvedAlias);
  return alias ? alias->child : one_value(expr);
}

}  // namespace frames
}  // namespace graft
