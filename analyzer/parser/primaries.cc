// What operators apply to.

#include "graft/algebra/expressions/lambda.h"
#include "graft/analyzer/parser/claims.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

Expr case_expression(Tokens& in) {
  const Expr operand = in.at("WHEN") ? Expr() : expression(in);
  Exprs tests;
  Exprs results;
  in.expect("WHEN");
  do {
    tests.push_back(expression(in));
    in.expect("THEN");
    results.push_back(expression(in));
  } while (in.accept("WHEN"));
  const Expr otherwise = in.accept("ELSE") ? expression(in) : Expr();
  in.expect("END");
  return UnresolvedCase(operand, std::move(tests), std::move(results), otherwise);
}

Expr parenthesized_expression(Tokens& in) {
  if (at_query(in, 1)) return ScalarSubquery(in.parenthesized(query));
  in.take();
  Exprs values = in.list(named_expression);
  if (values.size() == 1 && values[0].is(UnresolvedAlias)) in.fail("`,`");
  in.expect(")");
  return values.size() == 1 ? values[0] : unresolved_call("struct", std::move(values));
}

Expr column_reference(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, UnresolvedColumn(in.dotted_name()));
}

Expr star(Tokens& in, NameParts qualifier) {
  Exprs except;
  if (in.at("EXCEPT") && in.at("(", 1) && !at_query(in, 2)) {
    in.take();
    except = in.parenthesized([](Tokens& in) { return in.list(column_reference); });
  }
  return Star(std::move(qualifier), std::move(except));
}

[[gnu::noinline]] Expr leaf(Tokens& in) {
  if (in.accept("*")) return star(in, {});
  if (at_parameter(in)) return Literal(parameter(in));
  // Spark reserves none of these, but to read one as a column would only move the error.
  const bool keyword = in.at_any({"SELECT", "FROM", "WHERE", "AND", "OR", "WHEN", "THEN", "AS"}) ||
                       (in.at("BY", 1) && at_clause(in));
  if (!in.at_name() || (keyword && !in.at(".", 1))) in.fail("an expression");
  NameParts name = in.dotted_name();
  if (in.accept(".", "*")) return star(in, std::move(name));
  return UnresolvedColumn(std::move(name));
}

[[gnu::noinline]] Expr literal_expression(Tokens& in) {
  if (Expr moment = moment_literal(in)) return moment;
  auto value = literal(in);
  return value ? Literal(*std::move(value)) : Expr();
}

[[gnu::noinline]] Expr lambda(Tokens& in) {
  NameParts parameters = in.at("(") ? in.name_list() : NameParts{in.name()};
  in.expect("->");
  return UnresolvedLambda(std::move(parameters), expression(in));
}

Expr atom(Tokens& in) {
  if (in.at("->", in.at("(") ? in.closing(0) + 1 : 1)) return lambda(in);
  if (in.at("(")) return parenthesized_expression(in);
  if (Expr claimed = claimed_expression(in)) return claimed;
  if (Expr constant = literal_expression(in)) return constant;
  if (in.accept("CASE")) return case_expression(in);
  if (!in.at_name() || !in.at("(", 1) || in.at_any({"SELECT", "FROM"})) return leaf(in);
  if (in.at_identifier_clause() && !in.at("(", in.closing(1) + 1)) return leaf(in);
  if (at_query(in, 2) && in.accept("EXISTS")) return Exists(in.parenthesized(query));
  return function_call(in);
}

[[gnu::noinline]] Expr postfixed(Tokens& in, const Expr& base) {
  if (in.accept(".")) return UnresolvedField(base, in.name());
  if (in.accept("::")) return Cast(base, data_type(in));
  if (in.at("COLLATE")) in.unsupported("collations");
  in.expect("[");
  const Expr index = value_expression(in);
  in.expect("]");
  return unresolved_call("[]", {base, index});
}

}  // namespace

Expr primary(Tokens& in) {
  const size_t start = in.position();
  Expr value = in.finish(start, atom(in));
  while (in.at_any({".", "[", "::", "COLLATE"})) value = in.finish(start, postfixed(in, value));
  return value;
}

}  // namespace graft::parser
