// WITHIN GROUP (ORDER BY ...). The function gets its order as more arguments, so that it is an
// aggregate like any other: each key, then whether it ascends, then whether NULLs come first.

#include <fmt/format.h>

#include "graft/analyzer/parser/grammar.h"
#include "graft/analyzer/parser/windows.h"

namespace graft::parser {
namespace {

Error misuse(std::string_view kind, std::string_view name, std::string_view cause) {
  return {fmt::format("INVALID_WITHIN_GROUP_EXPRESSION.{}", kind),
          fmt::format("`{}` {}.", name, cause)};
}

Expr order_key(Tokens& in) { return sort_order(in, expression(in)); }

void expect_arguments(const UnresolvedFunctionNode& call, size_t least, size_t most) {
  if (call.arguments.size() >= least && call.arguments.size() <= most) return;
  throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
              fmt::format("`{}` cannot take {} arguments.", call.name, call.arguments.size()));
}

void check_list(UnresolvedFunctionNode& call, const Exprs& order) {
  expect_arguments(call, 1, 2);
  if (order.empty()) return;
  if (call.distinct && (order.size() > 1 || order[0].as(SortOrder)->child != call.arguments[0])) {
    throw misuse("MISMATCH_WITH_DISTINCT_INPUT", call.name,
                 "with DISTINCT can be ordered only by what it lists");
  }
  call.arguments.resize(2, Literal(Value()));
}

void check_one_key(const UnresolvedFunctionNode& call, const Exprs& order) {
  const bool is_mode = call.name == "mode";
  expect_arguments(call, is_mode ? 0 : 1, is_mode ? 2 : 1);
  if (call.distinct) throw misuse("DISTINCT_UNSUPPORTED", call.name, "takes no DISTINCT");
  const size_t keys = is_mode && !call.arguments.empty() ? 0 : 1;
  if (order.size() == keys) return;
  if (order.empty()) throw misuse("WITHIN_GROUP_MISSING", call.name, "needs WITHIN GROUP");
  throw misuse("WRONG_NUM_ORDERINGS", call.name,
               keys == 0 ? "takes arguments or WITHIN GROUP, not both" : "takes one sort key");
}

}  // namespace

void within_group(Tokens& in, UnresolvedFunctionNode& call) {
  const size_t start = in.position();
  Exprs order;
  if (in.accept("WITHIN", "GROUP", "(")) {
    in.expect("ORDER");
    in.expect("BY");
    order = in.list(order_key);
    in.expect(")");
  }
  try {
    if (call.name == "listagg" || call.name == "string_agg") {
      check_list(call, order);
    } else if (call.name == "mode" || call.name == "percentile_cont" ||
               call.name == "percentile_disc") {
      check_one_key(call, order);
    } else if (!order.empty()) {
      throw Error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                  fmt::format("`{}` takes no WITHIN GROUP.", call.name));
    }
  } catch (Error& error) {
    error.locate(in.since(order.empty() ? start - 1 : start));
    throw;
  }
  for (const Expr& key : order) {
    const auto& [value, ascending, nulls_first] = *key.as(SortOrder);
    call.arguments.insert(call.arguments.end(), {value, Literal(ascending), Literal(nulls_first)});
  }
}

}  // namespace graft::parser
