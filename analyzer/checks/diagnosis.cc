// Why no rule could resolve a node. The first Error that a case gives is thrown.

#include <optional>

#include "graft/algebra/plans/table_operators.h"
#include "graft/algebra/plans/unresolved.h"
#include "graft/analyzer/checks/messages.h"
#include "graft/analyzer/rules.h"

namespace graft::analyzer {
namespace {

Error mismatch(std::string_view subclass, const Expr& expr, std::string_view cause) {
  return {fmt::format("DATATYPE_MISMATCH.{}", subclass),
          fmt::format("Cannot use {}: {}.", quoted(expr), cause), expr.origin()};
}

Error wrong_input(const Expr& expr, std::string_view wanted, const Exprs& inputs) {
  return mismatch("UNEXPECTED_INPUT_TYPE", expr,
                  fmt::format("it takes {}, not {}", wanted, listed_types(inputs)));
}

Error no_common_type(const Expr& expr, const Exprs& values) {
  return mismatch("DATA_DIFF_TYPES", expr,
                  fmt::format("{} have no type in common", listed_types(values)));
}

Error unordered(const Expr& expr, const Expr& value) {
  return mismatch("INVALID_ORDERING_TYPE", expr,
                  fmt::format("values of type {} cannot be compared", to_sql(type_of(value))));
}

Error not_boolean(std::string error_class, const Expr& condition) {
  return {std::move(error_class),
          fmt::format("The condition {} is {}, not BOOLEAN.", quoted(condition),
                      to_sql(type_of(condition))),
          condition.origin()};
}

bool is_unordered(const Expr& expr) { return !type_of(expr).is_orderable(); }

Exprs joined(Exprs values, const Expr& another) {
  values.push_back(another);
  return values;
}

}  // namespace

// ExplainTypeMismatches: words the error for an operator whose operands have the wrong types.
GRAFT_RULE_TO(ExplainTypeMismatches, std::optional<Error>) {
  GRAFT_CASE((e, value), e = Comparison(value = that(is_unordered), _) |
                             In(value = that(is_unordered), _) | SortOrder(value, _, _)) {
    return unordered(e, value);
  };
  GRAFT_CASE((e, a, b), e = Arithmetic(a, b) | Comparison(a, b) | Connective(a, b)) {
    return mismatch(type_of(a) == type_of(b) ? "BINARY_OP_WRONG_TYPE" : "BINARY_OP_DIFF_TYPES", e,
                    fmt::format("the operator does not take {} and {}", to_sql(type_of(a)),
                                to_sql(type_of(b))));
  };
  GRAFT_CASE((e, x), e = Negate(x)) { return wrong_input(e, "a number or an interval", {x}); };
  GRAFT_CASE((e, x), e = Not(x) | When(x, _)) { return wrong_input(e, "a BOOLEAN", {x}); };
  GRAFT_CASE((e, a, b), e = Like(a, b, _) | StringTest(a, b)) {
    return wrong_input(e, "strings", {a, b});
  };
  GRAFT_CASE((e, values, last), e = In(last, values) | CaseWhen(values, last)) {
    return no_common_type(e, joined(values, last));
  };
  GRAFT_CASE((e, values), e = Coalesce(values)) { return no_common_type(e, values); };
  GRAFT_CASE((e, x, type), e = Conversion(x, type)) {
    return mismatch("CAST_WITHOUT_SUGGESTION", e,
                    fmt::format("{} cannot be cast to {}", to_sql(type_of(x)), to_sql(type)));
  };

  GRAFT_CASE((plan), ScalarSubquery(plan)) {
    return Error("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                 fmt::format("A subquery that is used as a value must give one column, not {}.",
                             output_of(plan).size()));
  };
  GRAFT_CASE((e, values, plan), e = InSubquery(values, plan)) {
    const Exprs columns = to_exprs(output_of(plan));
    if (values.size() != columns.size()) {
      return mismatch("IN_SUBQUERY_LENGTH_MISMATCH", e,
                      fmt::format("the number of values, {}, is not the number of columns, {}",
                                  values.size(), columns.size()));
    }
    return mismatch("IN_SUBQUERY_DATA_TYPE_MISMATCH", e,
                    fmt::format("{} cannot be compared with the subquery's {}",
                                listed_types(values), listed_types(columns)));
  };

  GRAFT_CASE((condition), Filter(condition, _)) {
    return not_boolean("DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", condition);
  };
  GRAFT_CASE((condition), Join.where(Join.condition = condition)) {
    return not_boolean("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", condition);
  };
}

// ExplainMisplacedSyntax: words the error for a star, an alias or the like where none may stand.
GRAFT_RULE_TO(ExplainMisplacedSyntax, std::optional<Error>) {
  GRAFT_CASE((), Star.where()) {
    return Error("INVALID_USAGE_OF_STAR_OR_REGEX",
                 "`*` can only be a result column or the argument of a function.");
  };
  GRAFT_CASE((name), UnresolvedAlias(_, name)) {
    return Error("PARSE_SYNTAX_ERROR", fmt::format("The alias `{}` names no column.", name));
  };
  GRAFT_CASE((), MultiAlias.where()) {
    return Error("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator takes a list of aliases.");
  };
  GRAFT_CASE((), MultiGrouping.where()) {
    return unsupported("ROLLUP, CUBE or GROUPING SETS as a key of another");
  };
}

}  // namespace graft::analyzer
