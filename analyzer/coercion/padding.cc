#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/plans/padded_columns.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

int32_t characters_in(const std::string& text) {
  return static_cast<int32_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

// Absent unless each operand is a CHAR column or a constant, and one at least is a column.
Expr with_equal_lengths(const Expr& test, const PaddedColumns& columns, Context& context) {
  const Exprs operands = test.children();
  const auto is_padded = [&](const Expr& operand) {
    return operand.is(Attribute) && columns.contains(operand.as(Attribute)->id);
  };
  const auto is_known = [&](const Expr& operand) {
    return is_padded(operand) || foldable(operand);
  };
  if (std::ranges::none_of(operands, is_padded) || !std::ranges::all_of(operands, is_known)) {
    return {};
  }
  std::vector<int32_t> lengths;
  for (const Expr& operand : operands) {
    if (is_padded(operand)) {
      lengths.push_back(static_cast<int32_t>(columns.at(operand.as(Attribute)->id)));
    } else {
      const Value value = context.get<const Evaluator>().evaluate(operand, context);
      lengths.push_back(value.is_null() ? 0 : characters_in(value.bytes()));
    }
  }
  const int32_t longest = std::ranges::max(lengths);
  size_t next = 0;
  return test.map_children([&](const Expr& operand) {
    if (lengths[next++] == longest) return operand;
    return call("rpad", {operand, Literal(longest), Literal(" ")}, context);
  });
}

}  // namespace

// PadComparisons: the spaces that fill a CHAR(n) column do not count.
//   code = 'a'   =>   code = rpad('a', 3, ' ')
GRAFT_RULE(PadComparisons, .order = Order::root_only, .mandatory = true) {
  GRAFT_CASE((plan), plan = any<Plan>()) {
    const auto* catalog = context.find<const Catalog>();
    const PaddedColumns columns = catalog ? padded_columns(plan, *catalog) : PaddedColumns();
    if (columns.empty()) return {};
    return plan.transform(
        GRAFT_CASES {
          GRAFT_CASE((test), test = Comparison(_, _) | In(_, _)) {
            return with_equal_lengths(test, columns, context);
          };
        },
        Scope::enter_nested);
  };
}

}  // namespace graft::analyzer
