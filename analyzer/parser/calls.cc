// `name(...)`, and the functions that have a syntax of their own.

#include "graft/algebra/expressions/unresolved_window.h"
#include "graft/algebra/plans/table_operators.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/analyzer/parser/windows.h"

namespace graft::parser {
namespace {

// Each of these starts after the `(` and stops before the `)`.

Expr conversion(Tokens& in, bool tries) {
  const Expr value = expression(in);
  in.expect("AS");
  const DataType type = data_type(in);
  return tries ? TryCast(value, type) : Cast(value, type);
}

Expr extract(Tokens& in) {
  const Expr field = Literal(in.at_name() ? in.name() : in.string());
  in.expect("FROM");
  return unresolved_call("extract", {field, value_expression(in)});
}

Expr trim(Tokens& in) {
  const char* function = in.at("LEADING") ? "ltrim" : in.at("TRAILING") ? "rtrim" : "trim";
  const bool has_side = !in.at(")", 1) && in.accept_any({"BOTH", "LEADING", "TRAILING"});
  if (in.accept("FROM")) return unresolved_call(function, {value_expression(in)});
  const Expr first = expression(in);
  if (!has_side && in.at(")")) return unresolved_call(function, {first});
  if (has_side || !in.accept(",")) in.expect("FROM");
  return unresolved_call(function, {first, expression(in)});
}

// Arguments that a keyword may separate in place of each comma: `text FROM 2 FOR 3`.
Exprs worded_arguments(Tokens& in, Words separators) {
  Exprs arguments{value_expression(in)};
  for (const std::string_view separator : separators) {
    if (!in.accept(separator) && !in.accept(",")) break;
    arguments.push_back(value_expression(in));
  }
  return arguments;
}

bool takes_time_unit(const Tokens& in, std::string_view name) {
  const Words names = {"timestampadd",  "dateadd",  "date_add", "timediff",
                       "timestampdiff", "datediff", "date_diff"};
  return std::ranges::find(names, name) != names.end() && in.at(",", 1) &&
         (in.at(TokenKind::string) ||
          in.at_any({"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE",
                     "SECOND", "MILLISECOND", "MICROSECOND"}));
}

// `timestampadd(DAY, 1, t)`. With two arguments it is `date_add(day, 1)`, and `day` is a column.
Expr call_with_time_unit(Tokens& in, std::string name) {
  Exprs arguments = in.list(expression);
  if (arguments.size() != 3) return unresolved_call(std::move(name), std::move(arguments));
  const auto* word = arguments[0].as(UnresolvedColumn);
  if (!word) {
    throw Error("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
                "The unit is a word without quotes, such as DAY.", arguments[0].origin());
  }
  const bool adds = name.ends_with("add");
  const std::string unit = absl::AsciiStrToUpper(word->name[0]);
  arguments[0] = Literal(adds && unit == "DAYOFYEAR" ? "DAY" : unit);
  return unresolved_call(adds ? "timestampadd" : "timestampdiff", std::move(arguments));
}

[[gnu::noinline]] Expr special_call(Tokens& in, const std::string& name) {
  if (in.at(")")) return {};
  if (name == "cast" || name == "try_cast") return conversion(in, name == "try_cast");
  if (name == "extract" && in.at("FROM", 1)) return extract(in);
  if (name == "trim") return trim(in);
  if (name == "substring" || name == "substr") {
    return unresolved_call(name, worded_arguments(in, {"FROM", "FOR"}));
  }
  if (name == "position") return unresolved_call(name, worded_arguments(in, {"IN", ","}));
  if (name == "overlay") {
    return unresolved_call(name, worded_arguments(in, {"PLACING", "FROM", "FOR"}));
  }
  if (takes_time_unit(in, name)) return call_with_time_unit(in, name);
  return {};
}

// The aggregates that can pass over NULLs take that as a last argument. For any other function,
// this says whether IGNORE NULLS came.
bool null_treatment(Tokens& in, UnresolvedFunctionNode& call) {
  if (in.accept("RESPECT", "NULLS") || !in.accept("IGNORE", "NULLS")) return false;
  if (!ignores_nulls_by_argument(call.name)) return true;
  call.arguments.push_back(Literal(true));
  return false;
}

[[gnu::noinline]] Expr finish_call(Tokens& in, UnresolvedFunctionNode& call) {
  bool ignore_nulls = null_treatment(in, call);
  in.expect(")");
  if (call.name == "count" && call.arguments.size() == 1 && !call.distinct &&
      call.arguments[0] == Star(NameParts(), Exprs())) {
    call.arguments[0] = Literal(1);
  }
  within_group(in, call);
  if (in.accept("FILTER", "(")) {
    in.expect("WHERE");
    call.filter = expression(in);
    in.expect(")");
  }
  ignore_nulls |= null_treatment(in, call);
  if (Expr window = window_call(in, call, ignore_nulls)) return window;
  if (ignore_nulls) {
    throw Error("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
                fmt::format("Without OVER, `{}` takes no IGNORE NULLS.", call.name),
                in.since(in.position() - 2));
  }
  return UnresolvedFunction(std::move(call.name), std::move(call.arguments), call.distinct,
                            std::move(call.filter));
}

}  // namespace

Expr argument(Tokens& in) {
  if (!in.at("=>", 1)) return expression(in);
  const size_t start = in.position();
  std::string name = in.name();
  in.take();
  return in.finish(start, NamedArgument(std::move(name), expression(in)));
}

Expr function_call(Tokens& in) {
  UnresolvedFunctionNode call{.name = absl::AsciiStrToLower(in.name()), .distinct = false};
  in.expect("(");
  if (Expr special = special_call(in, call.name)) {
    in.expect(")");
    return special;
  }
  if (!in.at_any({")", ",", ".", "->"}, 1)) {
    call.distinct = in.accept("DISTINCT");
    if (!call.distinct) in.accept("ALL");
  }
  if (!in.at(")")) call.arguments = in.list(call.name == "struct" ? named_expression : argument);
  return finish_call(in, call);
}

}  // namespace graft::parser
