#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "graft/algebra/data/moments.h"
#include "graft/algebra/data/text.h"
#include "graft/analyzer/parser/grammar.h"
#include "graft/trees/wording.h"

namespace graft::parser {
namespace {

Error out_of_range(std::string_view digits, DataType type) {
  return {"INVALID_NUMERIC_LITERAL_RANGE",
          fmt::format("The number {} does not fit in {}.", shortened(digits), to_sql(type))};
}

// As many digits as were written, leading zeros aside.
Value decimal_number(std::string_view text) {
  const size_t e = text.find_first_of("eE");
  const std::string_view mantissa = text.substr(0, e);
  int32_t exponent = 0;
  const bool readable = e == text.npos || absl::SimpleAtoi(text.substr(e + 1), &exponent);
  const size_t point = mantissa.find('.');
  const size_t first = std::min(mantissa.find_first_of("123456789"), mantissa.size());
  const int64_t digits = std::ranges::count_if(mantissa.substr(first), absl::ascii_isdigit);
  const int64_t places =
      static_cast<int64_t>(point == text.npos ? 0 : mantissa.size() - point - 1) - exponent;
  const int64_t scale = std::max<int64_t>(places, 0);
  const int64_t precision = std::max(std::max<int64_t>(digits, 1) + scale - places, scale);
  if (!readable || precision > DataType::max_precision) {
    throw Error("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                fmt::format("The number {} has more than the {} digits that a decimal can hold.",
                            shortened(text), DataType::max_precision));
  }
  const auto type = DataType::decimal(static_cast<int>(precision), static_cast<int>(scale));
  const auto unscaled = parse_decimal(text, type.precision(), type.scale());
  if (!unscaled) throw out_of_range(text, type);
  return Value::of_integer(type, *unscaled);
}

template <class T>
Value real_number(std::string_view digits, std::optional<T> value, DataType type) {
  if (!value || !std::isfinite(*value)) throw out_of_range(digits, type);
  return Value::of_real(type, *value);
}

template <class T>
std::optional<Value> whole_number(std::string_view digits, DataType type) {
  int64_t value = 0;
  if (!absl::SimpleAtoi(digits, &value) || !std::in_range<T>(value)) return std::nullopt;
  return Value::of_integer(type, value);
}

template <class T>
Value suffixed_whole_number(std::string_view digits, DataType type) {
  if (auto value = whole_number<T>(digits, type)) return *std::move(value);
  throw out_of_range(digits, type);
}

Value number(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string suffix = absl::AsciiStrToUpper(text.substr(digits.size()));
  if (suffix == "Y") return suffixed_whole_number<int8_t>(digits, TypeId::tinyint);
  if (suffix == "S") return suffixed_whole_number<int16_t>(digits, TypeId::smallint);
  if (suffix == "L") return suffixed_whole_number<int64_t>(digits, TypeId::bigint);
  if (suffix == "BD") return decimal_number(digits);
  if (suffix == "F") return real_number(digits, parse_float(digits), TypeId::float32);
  if (suffix == "D" || digits.find_first_of("eE") != digits.npos) {
    return real_number(digits, parse_double(digits), TypeId::float64);
  }
  if (auto value = whole_number<int32_t>(digits, TypeId::integer)) return *std::move(value);
  if (auto value = whole_number<int64_t>(digits, TypeId::bigint)) return *std::move(value);
  return decimal_number(digits);
}

Value typed_literal(Tokens& in, DataType type) {
  in.take();
  const std::string text = in.string();
  if (type.is(TypeId::binary)) {
    std::string bytes;
    if (absl::HexStringToBytes(text.size() % 2 == 0 ? text : "0" + text, &bytes)) {
      return Value::of_bytes(type, std::move(bytes));
    }
  } else if (auto value = parse_value(text, type, in.zone())) {
    return *std::move(value);
  }
  throw Error("INVALID_TYPED_LITERAL",
              fmt::format("'{}' is not a valid {} literal.", shortened(text), to_sql(type)));
}

DataType datetime_keyword(const Tokens& in) {
  if (in.at("DATE")) return TypeId::date;
  if (in.at_any({"TIMESTAMP", "TIMESTAMP_LTZ"})) return TypeId::timestamp;
  return in.at("TIMESTAMP_NTZ") ? TypeId::timestamp_ntz : DataType();
}

std::optional<Value> unlocated_literal(Tokens& in) {
  if (in.at(TokenKind::number)) return number(in.take().text);
  // The sign is part of the number, or the least INT could not be written.
  if (in.at(TokenKind::number, 1) && in.accept("-")) {
    return number("-" + std::string(in.take().text));
  }
  if (in.at(TokenKind::string)) return Value(in.string());
  if (in.accept("NULL")) return Value();
  if (in.accept("TRUE")) return Value(true);
  if (in.accept("FALSE")) return Value(false);
  if (in.at(TokenKind::string, 1)) {
    if (const DataType type = datetime_keyword(in)) return typed_literal(in, type);
    if (in.at("X")) return typed_literal(in, TypeId::binary);
    if (in.at("TIME")) in.unsupported("the TIME type");
  }
  return interval_literal(in);
}

}  // namespace

Expr moment_literal(Tokens& in) {
  const DataType type = in.at(TokenKind::string, 1) ? datetime_keyword(in) : DataType();
  if (!type) return {};
  const std::string text = unquote(in.peek(1));
  if (!named_moment(text, type, absl::UnixEpoch(), in.zone())) return {};
  in.move_to(in.position() + 2);
  return Cast(Literal(text), type);
}

std::optional<Value> literal(Tokens& in) {
  const size_t start = in.position();
  try {
    return unlocated_literal(in);
  } catch (Error& error) {
    error.locate(in.since(start));
    throw;
  }
}

}  // namespace graft::parser
