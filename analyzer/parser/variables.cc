// DECLARE, SET VAR and EXECUTE IMMEDIATE.

#include "graft/algebra/expressions/operators.h"
#include "graft/analyzer/parser/statements.h"

namespace graft::parser {
namespace {

std::vector<NameParts> variable_names(Tokens& in) {
  return in.list(std::mem_fn(&Tokens::dotted_name));
}

}  // namespace

Statement declare(Tokens& in) {
  const size_t start = in.position();
  const bool replace = in.accept("OR", "REPLACE");
  if (in.at_name(1) && !in.at("DEFAULT", 1)) in.accept_any({"VARIABLE", "VAR"});
  std::vector<NameParts> names = variable_names(in);
  const DataType type = in.at_name() && !in.at("DEFAULT") ? data_type(in) : DataType();
  if (in.accept_any({"DEFAULT", "="})) {
    const Expr value = expression(in);
    return DeclareVariables(std::move(names), type ? Cast(value, type) : value, replace);
  }
  if (type) return DeclareVariables(std::move(names), Literal(Value::null(type)), replace);
  throw Error("INVALID_SQL_SYNTAX.VARIABLE_TYPE_OR_DEFAULT_REQUIRED",
              "A variable needs a type or a DEFAULT.", in.since(start));
}

Statement set_variables(Tokens& in) {
  std::vector<NameParts> names;
  if (in.at("(")) {
    names = in.parenthesized(variable_names);
    in.expect("=");
    return SetVariables(std::move(names), in.parenthesized(query));
  }
  Exprs values = in.list([&](Tokens& in) {
    names.push_back(in.dotted_name());
    in.expect("=");
    return expression(in);
  });
  return SetVariables(std::move(names), select_values(std::move(values)));
}

Statement execute_immediate(Tokens& in) {
  const Expr text = expression(in);
  std::vector<NameParts> into = in.accept("INTO") ? variable_names(in) : std::vector<NameParts>();
  if (!in.accept("USING")) return ExecuteImmediate(text, std::move(into), {});
  const size_t after = in.at("(") && !at_query(in, 1) ? in.closing(0) + 1 : 0;
  const bool enclosed = after > 0 && (in.at(TokenKind::end, after) || in.at(";", after));
  if (enclosed) in.expect("(");
  Exprs arguments = in.list(named_expression);
  if (enclosed) in.expect(")");
  return ExecuteImmediate(text, std::move(into), std::move(arguments));
}

}  // namespace graft::parser
