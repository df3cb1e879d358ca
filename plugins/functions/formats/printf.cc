// format_string, in the language of java.util.Formatter.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "graft/algebra/data/text.h"
#include "graft/plugins/functions/formats/fixed_point.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/functions/strings/letter_case.h"

namespace graft::functions {
namespace {

using enum TypeId;

// %[index$][flags][width][.precision]conversion
struct Specifier {
  std::string_view text;
  std::optional<size_t> index;
  std::string_view flags;
  size_t width = 0;
  std::optional<size_t> precision;
  char conversion = 0;  // in lower case
  bool capitals = false;

  bool has(char flag) const { return absl::StrContains(flags, flag); }
  void check(bool holds, std::string_view problem) const {
    if (holds) return;
    throw Error("INVALID_FORMAT.FORMAT_STRING",
                fmt::format("In `format_string`, `%{}` {}.", text, problem));
  }
  void allow(std::string_view allowed, bool takes_precision) const {
    check(flags.find_first_not_of(allowed) == flags.npos, "has a flag that does not apply");
    check(takes_precision || !precision, "takes no precision");
  }
};

std::optional<size_t> take_number(std::string_view& text) {
  uint32_t number = UINT32_MAX;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  if (end == text.begin()) return std::nullopt;
  text.remove_prefix(end - text.begin());
  return number;
}

// Starts after the `%`.
Specifier take_specifier(std::string_view& rest) {
  Specifier spec;
  const std::string_view start = rest;
  spec.index = take_number(rest);
  if (!spec.index || !absl::ConsumePrefix(&rest, "$")) {
    spec.index.reset();
    rest = start;
  }
  if (spec.index == 0) {
    throw Error("INVALID_PARAMETER_VALUE.ZERO_INDEX",
                "`format_string` counts its arguments from `%1$`.");
  }
  spec.flags = rest.substr(0, rest.find_first_not_of("-#+ 0,(<"));
  rest.remove_prefix(spec.flags.size());
  spec.width = take_number(rest).value_or(0);
  if (absl::ConsumePrefix(&rest, ".")) spec.precision = take_number(rest).value_or(UINT32_MAX);
  spec.text = start.substr(0, start.size() - rest.size() + 1);
  spec.check(!rest.empty(), "has no conversion");
  spec.conversion = absl::ascii_tolower(rest[0]);
  spec.capitals = absl::ascii_isupper(rest[0]);
  rest.remove_prefix(1);
  if (absl::StrContains("aht", spec.conversion)) {
    throw Error("UNSUPPORTED_FEATURE",
                fmt::format("Graft does not support `%{}` in `format_string`.", spec.text));
  }
  spec.check(absl::StrContains(spec.capitals ? "sbcxeg" : "sbcxegdofn%", spec.conversion),
             "is no conversion");
  spec.check(std::max(spec.width, spec.precision.value_or(0)) <= 1 << 24,
             "needs a width and a precision up to 16,777,216");
  spec.check(spec.width > 0 || !(spec.has('-') || spec.has('0')), "needs a width");
  spec.check(!(spec.has('-') && spec.has('0')) && !(spec.has('+') && spec.has(' ')),
             "has flags that clash");
  return spec;
}

std::string with_sign(const Specifier& spec, bool negative, const std::string& digits,
                      bool pads = true) {
  std::string before = spec.has('+') ? "+" : spec.has(' ') ? " " : "";
  if (negative) before = spec.has('(') ? "(" : "-";
  if (spec.has('#') && spec.conversion == 'x') before = "0x";
  if (spec.has('#') && spec.conversion == 'o') before = "0";
  const std::string after = before == "(" ? ")" : "";
  const size_t size = before.size() + digits.size() + after.size();
  if (pads && spec.has('0') && size < spec.width) before.append(spec.width - size, '0');
  return before + digits + after;
}

// Dates, timestamps and intervals count as the integers that they are stored as, as in Spark.
bool is_whole(DataType type) {
  return type.is_integral() || type.is_datetime() || type.is_interval();
}

std::string format_whole(const Specifier& spec, const Value& value) {
  spec.allow(spec.conversion == 'd' ? "-+ 0,(<" : "-#0<", false);
  spec.check(is_whole(value.type()), "needs an integer");
  if (spec.conversion == 'd') {
    return with_sign(spec, value.wide() < 0,
                     in_groups(FixedPoint(value.wide(), 0).whole, spec.has(',') ? 3 : 0));
  }
  const size_t size = slot_size(value.type().storage());
  const uint64_t bits = static_cast<uint64_t>(value.integer()) & UINT64_MAX >> (64 - 8 * size);
  return with_sign(spec, false,
                   spec.conversion == 'x' ? fmt::format("{:x}", bits) : fmt::format("{:o}", bits));
}

std::string fixed(const Specifier& spec, const FixedPoint& number, size_t scale) {
  const auto [whole, fraction] = number.round(scale, Rounding::half_up);
  return in_groups(whole, spec.has(',') ? 3 : 0) + (scale > 0 || spec.has('#') ? "." : "") +
         fraction;
}

// One digit before the point and `scale` after it, and the exponent.
std::pair<FixedPoint, int64_t> normalize(const FixedPoint& number, size_t scale) {
  std::string digits = number.whole + number.fraction;
  const size_t first = digits.find_first_not_of('0');
  if (first == digits.npos) return {FixedPoint(0, 0), 0};
  const int64_t exponent = std::ssize(number.whole) - 1 - static_cast<int64_t>(first);
  const auto rounded =
      FixedPoint(digits.substr(first).insert(1, ".")).round(scale, Rounding::half_up);
  if (rounded.whole == "10") return {FixedPoint(1, 0), exponent + 1};
  return {rounded, exponent};
}

std::string format_fractional(const Specifier& spec, const Value& value) {
  spec.allow(spec.conversion == 'e'   ? "-#+ 0(<"
             : spec.conversion == 'g' ? "-+ 0,(<"
                                      : "-#+ 0,(<",
             true);
  const bool real = value.type().is_floating();
  spec.check(real || value.type().is(decimal), "needs a floating-point or decimal number");
  if (real && std::isnan(value.real())) return "NaN";
  const bool negative = real ? std::signbit(value.real()) : value.wide() < 0;
  if (real && std::isinf(value.real())) return with_sign(spec, negative, "Infinity", false);

  const FixedPoint number =
      real ? FixedPoint(value.real()) : FixedPoint(value.wide(), -value.type().scale());
  size_t scale = spec.precision.value_or(6);
  if (spec.conversion == 'f') return with_sign(spec, negative, fixed(spec, number, scale));
  if (spec.conversion == 'g' && scale > 0) --scale;
  const auto [mantissa, exponent] = normalize(number, scale);
  if (spec.conversion == 'g' && exponent >= -4 && std::cmp_less_equal(exponent, scale)) {
    return with_sign(spec, negative, fixed(spec, number, scale - exponent));
  }
  return with_sign(spec, negative,
                   fmt::format("{}e{:+03}", fixed(spec, mantissa, scale), exponent));
}

std::string format_general(const Specifier& spec, const Value& value) {
  const DataType type = value.type();
  if (spec.conversion == 'b') return value.is_null() || value == Value(false) ? "false" : "true";
  if (value.is_null()) return "null";
  spec.allow("-<", true);
  // Spark prints the address of a Java object for these.
  spec.check(!type.is_nested() && !type.is(binary), "cannot show binary or a nested value");
  return is_whole(type) ? std::to_string(value.integer()) : cast_text(value, absl::UTCTimeZone());
}

std::string convert(const Specifier& spec, const Value& value) {
  if (value.is_null() || spec.conversion == 's' || spec.conversion == 'b') {
    return std::string(
        first_utf16_units(format_general(spec, value), spec.precision.value_or(SIZE_MAX)));
  }
  if (absl::StrContains("dxo", spec.conversion)) return format_whole(spec, value);
  if (spec.conversion != 'c') return format_fractional(spec, value);
  spec.allow("-<", false);
  spec.check(value.type().is_integral() && value.wide() >= 0 && value.wide() <= 0x10FFFF,
             "needs a code point");
  std::string character;
  append_code(static_cast<int32_t>(value.integer()), character);
  return character;
}

void format_string(ColumnBuilder& out, RowArguments in) {
  if (in.is_null(0)) return out.append_null();
  std::string result;
  std::string_view rest = in.text(0);
  size_t counted = 0;
  size_t index = 0;
  for (size_t at = 0; (at = rest.find('%')) != rest.npos;) {
    result += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const Specifier spec = take_specifier(rest);
    std::string text = spec.conversion == 'n' ? "\n" : "%";
    if (spec.conversion != 'n' && spec.conversion != '%') {
      if (!spec.has('<')) index = spec.index ? *spec.index : ++counted;
      spec.check(index > 0 && index < in.size(), "has no argument");
      text = convert(spec, in.value(index));
    }
    if (Arena arena; spec.capitals) text = change_unicode_case(text, true, arena).view();
    const std::string padding(spec.width - std::min(spec.width, count_utf16_units(text)), ' ');
    result += spec.has('-') ? text + padding : padding + text;
  }
  out.append_string(result.append(rest));
}

Signature resolve_format_string(const Arguments& arguments) {
  arguments.expect_count(1, Arguments::any_number);
  std::vector<DataType> parameters = arguments.types();
  parameters[0] = arguments.as(0, string);
  return {.parameters = std::move(parameters),
          .result = string,
          .strict = false,
          .never_null = !nullable(arguments[0])};
}

}  // namespace

void define_printf(Module& module) {
  define_function(module, {"format_string", "printf"}, resolve_format_string,
                  by_row<format_string, Nulls::passed_in>);
}

}  // namespace graft::functions
