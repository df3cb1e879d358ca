// to_number, to_char and format_number.

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/formats/binary_text.h"
#include "graft/plugins/functions/formats/fixed_point.h"
#include "graft/plugins/functions/formats/number_template.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

using enum TypeId;

// Nothing if the format is NULL.
std::optional<NumberTemplate> template_of(const Arguments& arguments) {
  if (!arguments[1].is(Literal)) {
    throw Error("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
                fmt::format("The format of `{}` must be a constant.", arguments.function()));
  }
  const Value* format = constant_value(arguments[1]);
  if (!format) return std::nullopt;
  return NumberTemplate(format->type().is(string) ? format->bytes() : describe(*format));
}

template <class T>
struct ToNumber {
  Status operator()(T& out, std::string_view text) const {
    const auto unscaled = format.read(text);
    out = static_cast<T>(unscaled.value_or(0));
    return unscaled ? Status::ok : Status::failed;
  }
  static Error error(const Failure& failure) {
    return {"INVALID_FORMAT.MISMATCH_INPUT",
            fmt::format("{} does not match the number format {}.", describe(failure.arguments[0]),
                        describe(failure.arguments[1]))};
  }

  NumberTemplate format;
};

template <class T>
struct ToChar {
  Status operator()(StringRef& out, Arena& arena, T unscaled) const {
    out = arena.copy(format.write(unscaled, scale));
    return Status::ok;
  }

  NumberTemplate format;
  int scale;
};

Signature resolve_to_number(const Arguments& arguments) {
  auto parameters = arguments.as({string, string});
  const auto format = template_of(arguments);
  return {.parameters = std::move(parameters),
          .result = format ? DataType::decimal(format->precision(), format->scale())
                           : DataType::decimal(10, 0)};
}

KernelPtr bind_to_number(const Binding& binding) {
  const Value* format = constant_value(binding.arguments[1]);
  if (!format) return null_kernel(binding.result);
  return with_decimal(binding.result, [&]<class T>(T) {
    return make_kernel(binding, ToNumber<T>{NumberTemplate(format->bytes())});
  });
}

// The analyzer turns to_char of a date or a timestamp into date_format.
Signature resolve_to_char(const Arguments& arguments) {
  arguments.expect_count(2);
  DataType type = arguments.type(0);
  if (type.is(binary)) {
    expect_foldable(arguments, 1);
    return {.parameters = arguments.as({binary, string}), .result = string};
  }
  if (type.is(float32)) type = DataType::decimal(14, 7);
  if (type.is(float64)) type = DataType::decimal(30, 15);
  type = type.is_numeric() ? as_decimal(type) : DataType::decimal(38, 18);
  auto parameters = arguments.as({type, string});
  template_of(arguments);
  return {.parameters = std::move(parameters), .result = string, .can_fail = false};
}

KernelPtr bind_to_char(const Binding& binding) {
  const DataType type = argument_type(binding, 0);
  if (type.is(binary)) return by_row<format_binary>(binding);
  const Value* format = constant_value(binding.arguments[1]);
  if (!format) return null_kernel(string);
  return with_decimal(type, [&]<class T>(T) {
    return make_kernel(binding, ToChar<T>{NumberTemplate(format->bytes()), type.scale()});
  });
}

// A pattern of Java's DecimalFormat, as in `$#,##0.00;(#)`.
struct DecimalPattern {
  std::string prefix{};
  std::string suffix{};
  size_t group_size = 3;
  size_t least_whole = 1;
  size_t least_fraction = 0;
  size_t most_fraction = 0;
  bool keeps_point = false;
  int shift = 0;  // 2 for a percentage
};

[[noreturn]] void reject_pattern(std::string_view pattern) {
  throw Error("INVALID_PARAMETER_VALUE.PATTERN",
              fmt::format("`format_number` cannot read the pattern '{}'.", pattern));
}

// Reads one side of the `;`.
DecimalPattern take_pattern(std::string_view& rest) {
  const std::string_view pattern = rest;
  DecimalPattern result;
  std::string digits;
  for (bool quoted = false; !rest.empty();) {
    std::string& affix = digits.empty() ? result.prefix : result.suffix;
    const char c = rest[0];
    if (!quoted &&
        (rest.starts_with("¤") || rest.starts_with("‰") || (c == 'E' && !digits.empty()))) {
      throw Error("UNSUPPORTED_FEATURE",
                  "Graft does not support `E`, `¤` or `‰` in a pattern of `format_number`.");
    }
    rest.remove_prefix(1);
    if (c == '\'' && !absl::ConsumePrefix(&rest, "'")) {
      quoted = !quoted;
    } else if (!quoted && c == ';') {
      break;
    } else if (!quoted && absl::StrContains("#0,.", c)) {
      if (!result.suffix.empty()) reject_pattern(pattern);
      digits += c;
    } else {
      if (!quoted && c == '%') result.shift = 2;
      affix += c;
    }
  }
  const std::pair<std::string, std::string> parts = absl::StrSplit(digits, absl::MaxSplits('.', 1));
  const auto& [whole, fraction] = parts;
  if (fraction.find_first_of(".,") != fraction.npos || absl::StrContains(fraction, "#0") ||
      whole.find('#', whole.find('0')) != whole.npos || whole.ends_with(',')) {
    reject_pattern(pattern);
  }
  result.group_size = absl::StrContains(whole, ',') ? whole.size() - whole.rfind(',') - 1 : 0;
  result.least_whole = std::ranges::count(whole, '0');
  result.least_fraction = std::ranges::count(fraction, '0');
  result.most_fraction = fraction.size();
  result.keeps_point = digits.ends_with('.');
  if (absl::StrContains(digits, '.') && !absl::StrContains(digits, '0')) {
    (whole.empty() ? result.least_fraction : result.least_whole) = 1;
  }
  return result;
}

FixedPoint rounded(const Value& number, const DecimalPattern& pattern) {
  const DataType type = number.type();
  if (!type.is_floating()) {
    return FixedPoint(number.wide(), pattern.shift - type.scale())
        .round(pattern.most_fraction, Rounding::half_even);
  }
  // What looks like a tie in the shortest digits is settled by the exact value.
  const double x = std::abs(number.real()) * (pattern.shift == 0 ? 1 : 100);
  FixedPoint shortest(x);
  if (shortest.fraction.size() <= pattern.most_fraction) return shortest;
  return FixedPoint(fmt::format("{:.{}f}", x, pattern.most_fraction));
}

void format_number(ColumnBuilder& out, RowArguments in) {
  const Value number = in.value(0);
  const bool real = number.type().is_floating();
  DecimalPattern pattern;
  std::string_view rest;
  if (in.type(1).is(integer)) {
    if (in.integer(1) < 0) return out.append_null();
    pattern.least_fraction = pattern.most_fraction = std::min(in.integer(1), 340);
  } else if (rest = in.text(1); !rest.empty()) {
    pattern = take_pattern(rest);
  }
  if (real && std::isnan(number.real())) return out.append_string("NaN");
  if (real ? std::signbit(number.real()) : number.wide() < 0) {
    const DecimalPattern negative = rest.empty() ? pattern : take_pattern(rest);
    const bool same = negative.prefix == pattern.prefix && negative.suffix == pattern.suffix;
    pattern.prefix = same ? "-" + pattern.prefix : negative.prefix;
    pattern.suffix = negative.suffix;
  }
  if (real && std::isinf(number.real() * (pattern.shift == 0 ? 1 : 100))) {
    return out.append_string(pattern.prefix + "∞" + pattern.suffix);
  }
  auto [whole, fraction] = rounded(number, pattern);
  fraction.resize(std::max(fraction.find_last_not_of('0') + 1, pattern.least_fraction), '0');
  const size_t least = std::max<size_t>(pattern.least_whole, fraction.empty() ? 1 : 0);
  whole.erase(0, whole.find_first_not_of('0'));
  if (whole.size() < least) whole.insert(0, least - whole.size(), '0');
  const char* point = pattern.keeps_point || !fraction.empty() ? "." : "";
  out.append_string(pattern.prefix + in_groups(whole, pattern.group_size) + point + fraction +
                    pattern.suffix);
}

Signature resolve_format_number(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType number = arguments.type(0).is(null) ? float64 : arguments.type(0);
  const DataType format = arguments.type(1).is(null) ? integer : arguments.type(1);
  if (!number.is_numeric()) arguments.reject(0, "a number");
  if (!format.is(integer) && !format.is(string)) arguments.reject(1, "INT or STRING");
  return {.parameters = {number, format},
          .result = string,
          .gives_null = true,
          .can_fail = format.is(string)};
}

}  // namespace

void define_number_text(Module& module) {
  define_function(module, {"to_number"}, resolve_to_number, bind_to_number);
  define_try_function(module, {"try_to_number"}, resolve_to_number, bind_to_number);
  define_function(module, {"to_char", "to_varchar"}, resolve_to_char, bind_to_char);
  define_function(module, {"format_number"}, resolve_format_number, by_row<format_number>);
}

}  // namespace graft::functions
