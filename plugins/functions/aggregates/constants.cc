#include "graft/plugins/functions/aggregates/constants.h"

#include <fmt/format.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/trees/error.h"

namespace graft::functions {
namespace {

Error bad_argument(std::string_view kind, const Arguments& arguments, size_t i,
                   std::string_view wanted) {
  return {fmt::format("DATATYPE_MISMATCH.{}", kind),
          fmt::format("`{}` needs {} here.", arguments.function(), wanted), arguments[i].origin()};
}

double checked_number(const Value& value, const Arguments& arguments, size_t i, double least,
                      double most) {
  const std::string wanted = fmt::format("a number from {} to {}", least, most);
  if (value.is_null()) throw bad_argument("UNEXPECTED_NULL", arguments, i, wanted);
  if (!value.type().is_numeric() && !value.type().is(TypeId::string)) arguments.reject(i, wanted);
  const auto number = value.type().is_floating()
                          ? value.real()
                          : parse_double(cast_text(value, absl::UTCTimeZone()));
  if (number && *number >= least && *number <= most) return *number;
  throw bad_argument("VALUE_OUT_OF_RANGE", arguments, i, wanted);
}

}  // namespace

const Value& constant_argument(const Arguments& arguments, size_t i) {
  if (const auto* literal = arguments[i].as(Literal)) return literal->value;
  throw bad_argument("NON_FOLDABLE_INPUT", arguments, i, "a constant");
}

double number_argument(const Arguments& arguments, size_t i, double least, double most) {
  return checked_number(constant_argument(arguments, i), arguments, i, least, most);
}

int64_t integer_argument(const Arguments& arguments, size_t i, int64_t least, int64_t most) {
  return static_cast<int64_t>(
      number_argument(arguments, i, static_cast<double>(least), static_cast<double>(most)));
}

std::vector<double> fractions_argument(const Arguments& arguments, size_t i) {
  const Value& given = constant_argument(arguments, i);
  if (given.is_null() || !given.type().is(TypeId::array)) {
    return {checked_number(given, arguments, i, 0, 1)};
  }
  std::vector<double> fractions;
  for (const Value& part : given.parts())
    fractions.push_back(checked_number(part, arguments, i, 0, 1));
  return fractions;
}

}  // namespace graft::functions
