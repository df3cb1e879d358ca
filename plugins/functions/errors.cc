#include "graft/plugins/functions/errors.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <cmath>
#include <vector>

#include "graft/algebra/data/text.h"

namespace graft::functions {
namespace {

std::string describe_call(std::string_view operation, const std::vector<Value>& arguments) {
  if (arguments.empty()) return fmt::format("`{}`", operation);
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (const Value& argument : arguments) texts.push_back(describe(argument));
  if (texts.size() == 2 && (!absl::ascii_isalpha(operation[0]) || operation == "div")) {
    return fmt::format("{} {} {}", texts[0], operation, texts[1]);
  }
  return fmt::format("{}({})", operation, fmt::join(texts, ", "));
}

const char* overflow_class(std::string_view operation, const Failure& failure) {
  const DataType type = failure.result;
  if (type.is(TypeId::decimal) && !failure.arguments.empty()) {
    return "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION";
  }
  if (type.is_interval()) {
    const bool sum = (operation == "+" || operation == "-") && failure.arguments.size() == 2;
    return sum ? "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
               : "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION";
  }
  if (type.is_datetime()) return "DATETIME_OVERFLOW";
  const bool small = type.is(TypeId::tinyint) || type.is(TypeId::smallint);
  const bool binary = operation.size() == 1 && failure.arguments.size() == 2;
  return small && binary ? "BINARY_ARITHMETIC_OVERFLOW" : "ARITHMETIC_OVERFLOW";
}

}  // namespace

std::string describe(const Value& value) {
  if (!value.is_null() && value.type().is_numeric()) return cast_text(value, absl::UTCTimeZone());
  return to_string(value);
}

Error overflow(std::string_view operation, const Failure& failure) {
  return {overflow_class(operation, failure),
          fmt::format("The result of {} does not fit in {}.",
                      describe_call(operation, failure.arguments), to_sql(failure.result))};
}

Error division_error(std::string_view operation, const Failure& failure) {
  const Value& divisor = failure.arguments[1];
  const bool zero = divisor.type().is_floating() ? divisor.real() == 0 : divisor.wide() == 0;
  if (!zero) return overflow(operation, failure);
  const char* error_class = "DIVIDE_BY_ZERO";
  if (operation == "%" || operation == "pmod") error_class = "REMAINDER_BY_ZERO";
  if (failure.result.is_interval()) error_class = "INTERVAL_DIVIDED_BY_ZERO";
  return {error_class,
          fmt::format("Division by zero in {}.", describe_call(operation, failure.arguments))};
}

Error cast_error(const Failure& failure) {
  const Value& value = failure.arguments[0];
  const DataType to = failure.result;
  bool malformed = value.type().is_floating() && to.is_datetime() && !std::isfinite(value.real());
  if (value.type().is(TypeId::string)) {
    malformed =
        !to.is(TypeId::decimal) || !std::isfinite(parse_double(value.bytes()).value_or(NAN));
  }
  if (malformed) {
    return {
        to.is_interval() ? "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING" : "CAST_INVALID_INPUT",
        fmt::format("The value {} is not a valid {}.", describe(value), to_sql(to))};
  }
  return {to.is(TypeId::decimal) ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION" : "CAST_OVERFLOW",
          fmt::format("The value {} does not fit in {}.", describe(value), to_sql(to))};
}

}  // namespace graft::functions
