// Bytes and integers as digits, and back: hexadecimal, Base64 and other bases.

#include "graft/plugins/functions/formats/binary_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <array>
#include <charconv>
#include <optional>

#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"
#include "graft/plugins/functions/strings/code_points.h"

namespace graft::functions {
namespace {

using enum TypeId;

std::string digits_in_base(uint64_t value, int base) {
  std::array<char, 64> digits{};
  return absl::AsciiStrToUpper(std::string_view(
      digits.data(), std::to_chars(digits.begin(), digits.end(), value, base).ptr));
}

std::string to_hex(std::string_view bytes) {
  return absl::AsciiStrToUpper(absl::BytesToHexString(bytes));
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  if (!absl::HexStringToBytes(std::string(text.size() % 2, '0').append(text), &bytes))
    return std::nullopt;
  return bytes;
}

// As in MIME, with lines of 76 characters.
std::string to_base64(std::string_view bytes) {
  return absl::StrJoin(absl::StrSplit(absl::Base64Escape(bytes), absl::ByLength(76)), "\r\n");
}

bool is_base64(char c) { return absl::ascii_isalnum(c) || c == '+' || c == '/' || c == '='; }

// Skips the characters that Base64 does not have.
std::optional<std::string> from_base64(std::string_view text) {
  std::string kept;
  std::ranges::copy_if(text, std::back_inserter(kept), is_base64);
  std::string bytes;
  if (!absl::Base64Unescape(kept, &bytes)) return std::nullopt;
  return bytes;
}

Error not_in_format(const Value& text, std::string_view format) {
  return {"CONVERSION_INVALID_INPUT", fmt::format("{} is not valid {}.", describe(text), format)};
}

template <int Base>
struct InBase {
  Status operator()(StringRef& out, Arena& arena, int64_t value) const {
    out = arena.copy(digits_in_base(value, Base));
    return Status::ok;
  }
};

template <std::string (*Encode)(std::string_view)>
struct Encoded {
  Status operator()(StringRef& out, Arena& arena, std::string_view bytes) const {
    out = arena.copy(Encode(bytes));
    return Status::ok;
  }
};

struct Unhex {
  static constexpr bool gives_null = true;
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    const auto bytes = from_hex(text);
    if (bytes) out = arena.copy(*bytes);
    return bytes ? Status::ok : Status::null;
  }
};

struct Unbase64 {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    const auto bytes = from_base64(text);
    if (bytes) out = arena.copy(*bytes);
    return bytes ? Status::ok : Status::failed;
  }
  static Error error(const Failure& failure) {
    return not_in_format(failure.arguments[0], "base64");
  }
};

// Numbers have 64 bits, and no sign unless `to` is negative. Reading stops at the first non-digit.
struct ConvertBase {
  static constexpr bool gives_null = true;
  Status operator()(StringRef& out, Arena& arena, std::string_view text, int32_t from,
                    int32_t to) const {
    while (text.starts_with(' ')) text.remove_prefix(1);
    const int64_t base = std::abs(int64_t{to});
    if (text.empty() || from < 2 || from > 36 || base < 2 || base > 36) return Status::null;
    bool negative = absl::ConsumePrefix(&text, "-");
    uint64_t value = 0;
    if (std::from_chars(text.begin(), text.end(), value, from).ec == std::errc::result_out_of_range)
      return Status::failed;
    const bool high = value >> 63 != 0;
    if (negative && to > 0) value = high ? UINT64_MAX : -value;
    if (high && to < 0) value = -value;
    negative = to < 0 && (negative || high);
    out = arena.copy((negative ? "-" : "") + digits_in_base(value, static_cast<int>(base)));
    return Status::ok;
  }
  static Error error(const Failure& failure) {
    return {"ARITHMETIC_OVERFLOW",
            fmt::format("`conv` cannot hold {} in 64 bits.", describe(failure.arguments[0]))};
  }
};

Signature resolve_hex(const Arguments& arguments) {
  arguments.expect_count(1);
  DataType type = arguments.type(0).is(binary) ? binary : string;
  if (arguments.type(0).is_numeric()) type = bigint;
  return {.parameters = arguments.as({type}), .result = string, .can_fail = false};
}

KernelPtr bind_hex(const Binding& binding) {
  if (argument_type(binding, 0).is(bigint)) return kernel_of<InBase<16>>(binding);
  return kernel_of<Encoded<to_hex>>(binding);
}

void to_binary(ColumnBuilder& out, RowArguments in) {
  const std::string_view text = in.text(0);
  const std::string format = absl::AsciiStrToLower(in.text(1, "hex"));
  if (format == "utf-8" || format == "utf8") return out.append_string(text);
  if (format != "hex" && format != "base64") {
    throw Error(
        "DATATYPE_MISMATCH.INVALID_ARG_VALUE",
        fmt::format("The format of `to_binary` is 'hex', 'base64' or 'utf-8', not '{}'.", format));
  }
  const auto bytes = format == "hex" ? from_hex(text) : from_base64(text);
  const auto allowed = [](char c) { return is_base64(c) || absl::ascii_isspace(c); };
  const bool ends_at_padding = text.find_first_not_of('=', text.find('=')) == text.npos;
  if (!bytes || !ends_at_padding || !std::ranges::all_of(text, allowed))
    throw not_in_format(in.value(0), format);
  out.append_string(*bytes);
}

Signature resolve_to_binary(const Arguments& arguments) {
  expect_foldable(arguments, 1);
  return {.parameters = arguments.as({string, string}, 1), .result = binary};
}

}  // namespace

void format_binary(ColumnBuilder& out, RowArguments in) {
  const std::string format = absl::AsciiStrToLower(in.text(1));
  if (format == "hex") return out.append_string(to_hex(in.text(0)));
  if (format == "base64") return out.append_string(to_base64(in.text(0)));
  if (format != "utf-8") {
    throw Error(
        "INVALID_PARAMETER_VALUE.BINARY_FORMAT",
        fmt::format("The format for binary is 'hex', 'base64' or 'utf-8', not '{}'.", format));
  }
  if (!is_valid_utf8(in.text(0)))
    throw Error("MALFORMED_CHARACTER_CODING", "The bytes are not valid UTF-8.");
  out.append_string(in.text(0));
}

void define_binary_text(Module& module) {
  define_function<InBase<2>>(module, {"bin"}, {bigint}, string);
  define_function(module, {"hex"}, resolve_hex, bind_hex);
  define_function<Unhex>(module, {"unhex"}, {string}, binary);
  define_function<Encoded<to_base64>>(module, {"base64"}, {binary}, string);
  define_function<Unbase64>(module, {"unbase64"}, {string}, binary);
  define_function<ConvertBase>(module, {"conv"}, {string, integer, integer}, string);
  define_function(module, {"to_binary"}, resolve_to_binary, by_row<to_binary>);
  define_try_function(module, {"try_to_binary"}, resolve_to_binary, by_row<to_binary>);
}

}  // namespace graft::functions
