#include "graft/algebra/interfaces/arguments.h"

#include <fmt/ranges.h>

#include <string>
#include <utility>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/trees/error.h"

namespace graft {

const Value* constant_value(const Expr& expr) {
  const auto* literal = expr.as(Literal);
  return literal && !literal->value.is_null() ? &literal->value : nullptr;
}

std::vector<DataType> Arguments::types() const {
  std::vector<DataType> types;
  types.reserve(size());
  for (const Expr& expr : exprs_) types.push_back(type_of(expr));
  return types;
}

void Arguments::expect_count(size_t least, size_t most) const {
  if (size() >= least && size() <= most) return;
  std::string wanted = std::to_string(least);
  if (most == any_number) {
    wanted = "at least " + wanted;
  } else if (most != least) {
    wanted += fmt::format(" to {}", most);
  }
  const bool singular = (most == any_number ? least : most) == 1;
  throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
              fmt::format("`{}` takes {} argument{}, not {}.", function_, wanted,
                          singular ? "" : "s", size()));
}

DataType Arguments::as(size_t i, DataType wanted) const {
  if (type(i) != wanted && !can_cast_implicitly(type(i), wanted)) reject(i, to_sql(wanted));
  return wanted;
}

std::vector<DataType> Arguments::as(std::vector<DataType> wanted, size_t optional) const {
  expect_count(wanted.size() - optional, wanted.size());
  wanted.resize(size());
  for (size_t i = 0; i < size(); ++i) as(i, wanted[i]);
  return wanted;
}

DataType Arguments::as_number(size_t i) const {
  if (!type(i).user_name().empty()) reject(i, "a number");
  if (type(i).is_numeric()) return type(i);
  if (!type(i).is(TypeId::string) && !type(i).is(TypeId::null)) reject(i, "a number");
  return TypeId::float64;
}

DataType Arguments::as_orderable(size_t i) const {
  if (type(i).is_orderable()) return type(i);
  throw Error("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
              fmt::format("`{}` cannot compare values of type {}.", function_, to_sql(type(i))));
}

DataType Arguments::common(size_t first, size_t step) const {
  std::vector<DataType> types{TypeId::null};
  for (size_t i = first; i < size(); i += step) types.push_back(type(i));
  const DataType common = common_type(types);
  if (!common) reject_all("DATA_DIFF_TYPES");
  return common;
}

const Value& Arguments::constant(size_t i, TypeId type) const {
  const Value* value = constant_value(exprs_[i]);
  if (value && value->type().is(type)) return *value;
  throw Error("NON_FOLDABLE_ARGUMENT",
              fmt::format("Argument {} of `{}` must be a constant {} that is not NULL.", i + 1,
                          function_, to_sql(type)));
}

void Arguments::reject(size_t i, std::string_view wanted) const {
  throw Error("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
              fmt::format("Argument {} of `{}` must be {}, not {}.", i + 1, function_, wanted,
                          to_sql(type(i))),
              exprs_[i].origin());
}

void Arguments::reject_all(std::string_view subclass) const {
  std::vector<std::string> names;
  for (const Expr& expr : exprs_) names.push_back(to_sql(type_of(expr)));
  throw Error(fmt::format("DATATYPE_MISMATCH.{}", subclass),
              fmt::format("`{}` does not apply to ({}).", function_, fmt::join(names, ", ")));
}

Resolve fixed_signature(Signature signature, size_t optional) {
  return [signature = std::move(signature), optional](const Arguments& arguments) {
    Signature chosen = signature;
    chosen.parameters = arguments.as(std::move(chosen.parameters), optional);
    return chosen;
  };
}

}  // namespace graft
