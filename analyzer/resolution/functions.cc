#include <absl/container/flat_hash_set.h>

#include "graft/algebra/interfaces/arguments.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/coercion/types.h"
#include "graft/analyzer/resolution/aggregation.h"
#include "graft/analyzer/resolution/generators.h"
#include "graft/analyzer/resolution/reuse.h"
#include "graft/analyzer/rules.h"
#include "graft/rules/registry.h"

namespace graft::analyzer {
namespace {

// Matches `name(...)` with these arguments, or with any.
auto applied(const char* name, auto arguments) {
  return UnresolvedFunction(name, arguments, false, Expr());
}
auto function(const char* name, auto... arguments) { return applied(name, list(arguments...)); }

Expr choose(const Expr& condition, const Expr& result, const Expr& otherwise) {
  return CaseWhen({When(condition, result)}, otherwise);
}

// One LIKE for each pattern that follows the text.
Exprs likes(const Exprs& arguments, Context& context) {
  const Expr text = reusable(arguments[0]);
  Exprs tests;
  for (const Expr& pattern : std::span(arguments).subspan(1)) {
    tests.push_back(Like(copy_of(text, context), pattern, Literal("\\")));
  }
  return tests;
}

// decode(x, key, result, ..., otherwise), in which a NULL key matches NULL.
Expr look_up(const Exprs& arguments, Context& context) {
  const Expr value = reusable(arguments[0]);
  Exprs branches;
  for (size_t i = 1; i + 1 < arguments.size(); i += 2) {
    branches.push_back(
        When(EqualNullSafe(copy_of(value, context), arguments[i]), arguments[i + 1]));
  }
  const bool has_default = arguments.size() % 2 == 0;
  return CaseWhen(std::move(branches),
                  has_default ? arguments.back() : Literal(Value::null(TypeId::string)));
}

bool are_strings(const Expr& a, const Expr& b) {
  return type_of(a).is(TypeId::string) && type_of(b).is(TypeId::string);
}

// The functions that this file's rules expand.
constexpr std::array expanded_functions = {"current_catalog",
                                           "current_database",
                                           "current_schema",
                                           "current_user",
                                           "session_user",
                                           "user",
                                           "and",
                                           "assert_true",
                                           "between",
                                           "coalesce",
                                           "equal_null",
                                           "grouping",
                                           "if",
                                           "ifnull",
                                           "ilike",
                                           "isnotnull",
                                           "isnull",
                                           "like",
                                           "mod",
                                           "nanvl",
                                           "negative",
                                           "not",
                                           "nullif",
                                           "nullifzero",
                                           "nvl",
                                           "nvl2",
                                           "or",
                                           "positive",
                                           "zeroifnull"};

Error not_an_aggregate(std::string_view name) {
  return {"INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
          fmt::format("`{}` is no aggregate function, so it takes no DISTINCT or FILTER.", name)};
}

Error unknown_function(const UnresolvedFunctionNode& use, Context& context) {
  if (std::ranges::count(expanded_functions, use.name) > 0 || type_named(use.name)) {
    if (use.distinct || use.filter) return not_an_aggregate(use.name);
    return {"WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
            fmt::format("`{}` cannot take {} arguments.", use.name, use.arguments.size())};
  }
  std::vector<std::string> known = context.get<const Registry>().names<Function>();
  known.insert(known.end(), expanded_functions.begin(), expanded_functions.end());
  return {"UNRESOLVED_ROUTINE", fmt::format("There is no function named `{}`.{}", use.name,
                                            did_you_mean(use.name, known))};
}

Expr aggregate_filter(const Expr& filter) {
  if (!filter || type_of(filter).is(TypeId::boolean)) return filter;
  if (type_of(filter).is(TypeId::null)) return cast_to(filter, TypeId::boolean);
  throw Error(
      "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN",
      fmt::format("The filter {} is {}, not BOOLEAN.", quoted(filter), to_sql(type_of(filter))),
      filter.origin());
}

}  // namespace

std::span<const char* const> expanded_function_names() { return expanded_functions; }

// ResolveCases: each WHEN gets a condition of its own.
//   CASE x WHEN 1 THEN a END   =>   CASE WHEN x = 1 THEN a ELSE NULL END
GRAFT_RULE_TO(ResolveCases, Expr, .mandatory = true) {
  GRAFT_CASE((operand, tests, results, otherwise),
             UnresolvedCase(operand, tests, results, otherwise)) {
    const Expr value = operand ? reusable(operand) : Expr();
    Exprs branches;
    for (size_t i = 0; i < tests.size(); ++i) {
      branches.push_back(
          When(value ? EqualTo(copy_of(value, context), tests[i]) : tests[i], results[i]));
    }
    return CaseWhen(std::move(branches), otherwise ? otherwise : Literal(Value()));
  };
}

// ExpandConditionals: the functions that do not evaluate all their arguments.
GRAFT_RULE_TO(ExpandConditionals, Expr, .mandatory = true) {
  GRAFT_CASE((test, a, b), function("if", test, a, b)) { return choose(test, a, b); };
  GRAFT_CASE((x, a, b), function("nvl2", x, a, b)) { return choose(IsNotNull(x), a, b); };
  GRAFT_CASE((a, b), function("nvl", a, b) | function("ifnull", a, b)) { return Coalesce({a, b}); };
  GRAFT_CASE((x), function("zeroifnull", x)) { return Coalesce({x, Literal(0)}); };
  GRAFT_CASE((values), applied("coalesce", values), when(!values.empty())) {
    return Coalesce(values);
  };
  GRAFT_CASE((arguments), applied("decode", arguments), when(arguments.size() > 2)) {
    return look_up(arguments, context);
  };
  GRAFT_CASE((a, b), function("nanvl", a, b)) {
    const bool narrow = type_of(a).is(TypeId::float32) &&
                        (type_of(b).is(TypeId::float32) || type_of(b).is(TypeId::null));
    const DataType type = narrow ? TypeId::float32 : TypeId::float64;
    const Exprs operands = {a, b};
    Arguments("nanvl", operands).as({type, type});
    const Expr value = reusable(cast_to(a, type));
    return choose(unresolved_call("isnan", {value}), cast_to(b, type), copy_of(value, context));
  };
  GRAFT_CASE((test), function("assert_true", test)) {
    return unresolved_call("assert_true",
                           {test, Literal(fmt::format("{} is not true.", quoted(test)))});
  };
  GRAFT_CASE((test, message), function("assert_true", test, message)) {
    return choose(test, Literal(Value()), unresolved_call("raise_error", {message}));
  };
  GRAFT_CASE((x), function("nullifzero", x)) { return unresolved_call("nullif", {x, Literal(0)}); };
  GRAFT_CASE((a, b), function("nullif", a, b)) {
    const Expr value = reusable(a);
    return choose(EqualTo(value, b), Literal(Value::null(type_of(a))), copy_of(value, context));
  };
}

// ExpandOperatorFunctions: the functions that are operators by another name, so that later rules
// have one form to match.
GRAFT_RULE_TO(ExpandOperatorFunctions, Expr, .mandatory = true) {
  GRAFT_CASE((x, low, high), function("between", x, low, high)) {
    const Expr value = reusable(x);
    return And(GreaterThanOrEqual(value, low), LessThanOrEqual(copy_of(value, context), high));
  };
  GRAFT_CASE((x), function("isnull", x)) { return IsNull(x); };
  GRAFT_CASE((x), function("isnotnull", x)) { return IsNotNull(x); };
  GRAFT_CASE((a, b), function("and", a, b)) { return And(a, b); };
  GRAFT_CASE((a, b), function("or", a, b)) { return Or(a, b); };
  GRAFT_CASE((a, b), function("equal_null", a, b)) { return EqualNullSafe(a, b); };
  GRAFT_CASE((a, b), function("mod", a, b)) { return Remainder(a, b); };
  GRAFT_CASE((a, b), function("startswith", a, b), when(are_strings(a, b))) {
    return StartsWith(a, b);
  };
  GRAFT_CASE((a, b), function("endswith", a, b), when(are_strings(a, b))) {
    return EndsWith(a, b);
  };
  GRAFT_CASE((a, b), function("contains", a, b), when(are_strings(a, b))) {
    return Contains(a, b);
  };
  GRAFT_CASE((x, format), function("to_char", x, format) | function("to_varchar", x, format),
             when(type_of(x).is_datetime())) {
    return unresolved_call("date_format", {x, format});
  };
  GRAFT_CASE((x), function("negative", x)) { return Negate(x); };
  GRAFT_CASE((x), function("positive", x)) {
    return type_of(x).is_numeric() || type_of(x).is_interval() ? x : Negate(Negate(x));
  };
  GRAFT_CASE((name, x), UnresolvedFunction(name, list(x), false, Expr()), when(type_named(name))) {
    return Cast(x, type_named(name));
  };

  GRAFT_CASE((use, text, pattern),
             use = function("like", text, pattern) | function("ilike", text, pattern)) {
    return unresolved_call(use->name, {text, pattern, Literal("\\")});
  };
  GRAFT_CASE((text, pattern, escape), function("like", text, pattern, escape)) {
    return Like(text, pattern, escape);
  };
  GRAFT_CASE((text, pattern, escape), function("ilike", text, pattern, escape)) {
    return Like(unresolved_call("lower", {text}), unresolved_call("lower", {pattern}), escape);
  };
  GRAFT_CASE((arguments), applied("likeany", arguments), when(arguments.size() > 1)) {
    return disjunction(likes(arguments, context));
  };
  GRAFT_CASE((arguments), applied("likeall", arguments), when(arguments.size() > 1)) {
    return conjunction(likes(arguments, context));
  };
}

// ResolveGroupingFunctions: these tell which keys a row's grouping set leaves out.
GRAFT_RULE_TO(ResolveGroupingFunctions, Expr, .mandatory = true) {
  GRAFT_CASE((use, key), use = function("grouping", key)) {
    return collect_grouping(use, TypeId::tinyint, context);
  };
  GRAFT_CASE((use), use = applied("grouping_id", _)) {
    return collect_grouping(use, TypeId::bigint, context);
  };
}

// ResolveFunctions: all the others are in the registry. An aggregate function becomes the column
// in which its query's Aggregate will give it.
GRAFT_RULE_TO(ResolveFunctions, Expr, .mandatory = true) {
  GRAFT_CASE((use), use = UnresolvedFunction.where()) {
    if (!context.get<const Registry>().find<Function>(use->name)) {
      throw unknown_function(*use, context);
    }
    if (is_generator(use->name, context)) throw misplaced_generator(use->name, context);
    Expr result = call(use->name, use->arguments, context);
    if (const auto* aggregate = result.as(AggregateCall)) {
      return collect_aggregate(AggregateCall(aggregate->function, aggregate->arguments,
                                             use->distinct, aggregate_filter(use->filter)),
                               context);
    }
    if (use->distinct || use->filter) throw not_an_aggregate(use->name);
    return result;
  };
}

}  // namespace graft::analyzer
