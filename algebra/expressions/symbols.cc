#include "graft/algebra/expressions/symbols.h"

namespace graft {

std::string_view symbol_of(const Expr& node) {
  if (node.is(Add)) return "+";
  if (node.is(Subtract)) return "-";
  if (node.is(Multiply)) return "*";
  if (node.is(Divide)) return "/";
  if (node.is(IntegralDivide)) return "div";
  if (node.is(Remainder)) return "%";
  if (node.is(EqualTo)) return "=";
  if (node.is(EqualNullSafe)) return "<=>";
  if (node.is(LessThan)) return "<";
  if (node.is(LessThanOrEqual)) return "<=";
  if (node.is(GreaterThan)) return ">";
  if (node.is(GreaterThanOrEqual)) return ">=";
  if (node.is(And)) return "AND";
  if (node.is(Or)) return "OR";
  if (node.is(IsNull)) return "IS NULL";
  if (node.is(IsNotNull)) return "IS NOT NULL";
  if (node.is(StartsWith)) return "startswith";
  if (node.is(EndsWith)) return "endswith";
  if (node.is(Contains)) return "contains";
  if (node.is(Cast)) return "CAST";
  if (node.is(TryCast)) return "TRY_CAST";
  return {};
}

}  // namespace graft
