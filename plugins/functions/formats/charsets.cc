// encode and decode, and the checks on UTF-8.

#include <absl/strings/ascii.h>
#include <unicode/utf16.h>

#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"

namespace graft::functions {
namespace {

using enum TypeId;

// Spark allows these few. All but UTF-8 write a code point, or a surrogate, as one unit.
struct Charset {
  std::string_view name;
  size_t unit_size;
  int32_t highest;
  bool little_endian = false;

  bool is_utf8() const { return name == "UTF-8"; }
  bool reads_mark() const { return name == "UTF-16" || name == "UTF-32"; }
  size_t shift(size_t byte) const { return 8 * (little_endian ? byte : unit_size - 1 - byte); }

  void append(uint32_t unit, std::string& out) const {
    for (size_t i = 0; i < unit_size; ++i) out += static_cast<char>(unit >> shift(i));
  }
  uint32_t take(std::string_view& bytes) const {
    if (bytes.size() < unit_size) malformed();
    uint32_t unit = 0;
    for (size_t i = 0; i < unit_size; ++i)
      unit |= uint32_t{static_cast<uint8_t>(bytes[i])} << shift(i);
    bytes.remove_prefix(unit_size);
    return unit;
  }
  [[noreturn]] void malformed() const {
    throw Error("MALFORMED_CHARACTER_CODING",
                fmt::format("The value has a character that {} does not.", name));
  }
};

constexpr int32_t last_code = 0x10FFFF;
constexpr uint32_t byte_order_mark = 0xFEFF;

Charset charset_named(std::string_view name) {
  static constexpr Charset charsets[] = {
      {"UTF-8", 1, last_code},  {"US-ASCII", 1, 0x7F},      {"ISO-8859-1", 1, 0xFF},
      {"UTF-16", 2, last_code}, {"UTF-16BE", 2, last_code}, {"UTF-16LE", 2, last_code, true},
      {"UTF-32", 4, last_code}};
  const auto* found = std::ranges::find(charsets, absl::AsciiStrToUpper(name), &Charset::name);
  if (found != std::end(charsets)) return *found;
  throw Error("INVALID_PARAMETER_VALUE.CHARSET",
              fmt::format("The charset must be US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, "
                          "UTF-16LE or UTF-32, not '{}'.",
                          name));
}

void encode(ColumnBuilder& out, RowArguments in) {
  const Charset charset = charset_named(in.text(1));
  std::string_view text = in.text(0);
  if (charset.is_utf8()) return out.append_string(make_valid_utf8(text));
  std::string bytes;
  if (charset.name == "UTF-16" && !text.empty()) charset.append(byte_order_mark, bytes);
  while (!text.empty()) {
    int32_t code = take_code(text);
    if (code < 0) code = replacement_code;
    if (code > charset.highest) charset.malformed();
    const bool pair = charset.unit_size == 2 && code > 0xFFFF;
    if (pair) charset.append(U16_LEAD(code), bytes);
    charset.append(pair ? U16_TRAIL(code) : code, bytes);
  }
  out.append_string(bytes);
}

void decode(ColumnBuilder& out, RowArguments in) {
  Charset charset = charset_named(in.text(1));
  std::string_view bytes = in.text(0);
  if (charset.is_utf8()) {
    if (!is_valid_utf8(bytes)) charset.malformed();
    return out.append_string(bytes);
  }
  if (std::string_view rest = bytes; charset.reads_mark() && !bytes.empty()) {
    charset.little_endian = bytes.starts_with("\xFF\xFE");
    if (charset.take(rest) == byte_order_mark) bytes = rest;
  }
  std::string text;
  while (!bytes.empty()) {
    uint32_t code = charset.take(bytes);
    if (charset.unit_size == 2 && U16_IS_LEAD(code)) {
      const uint32_t trail = charset.take(bytes);
      if (U16_IS_TRAIL(trail)) code = U16_GET_SUPPLEMENTARY(code, trail);
    }
    if (std::cmp_greater(code, charset.highest) || U_IS_SURROGATE(code)) charset.malformed();
    append_code(static_cast<int32_t>(code), text);
  }
  out.append_string(text);
}

struct IsValid {
  Status operator()(bool& out, std::string_view text) const {
    out = is_valid_utf8(text);
    return Status::ok;
  }
};

struct MakeValid {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    out = is_valid_utf8(text) ? StringRef(text) : arena.copy(make_valid_utf8(text));
    return Status::ok;
  }
};

struct Validate {
  Status operator()(StringRef& out, std::string_view text) const {
    out = StringRef(text);
    return is_valid_utf8(text) ? Status::ok : Status::failed;
  }
  static Error error(const Failure& failure) {
    return {"INVALID_UTF8_STRING",
            fmt::format("{} is not valid UTF-8.",
                        to_string(Value::of_bytes(binary, failure.arguments[0].bytes())))};
  }
};

}  // namespace

void define_charsets(Module& module) {
  define_function(module, {"encode"},
                  fixed_signature({.parameters = {string, string}, .result = binary}),
                  by_row<encode>);
  define_function(module, {"decode"},
                  fixed_signature({.parameters = {binary, string}, .result = string}),
                  by_row<decode>);
  define_function<IsValid>(module, {"is_valid_utf8"}, {string}, boolean);
  define_function<MakeValid>(module, {"make_valid_utf8"}, {string}, string);
  define_function<Validate>(module, {"validate_utf8"}, {string}, string);
  define_try_function(module, {"try_validate_utf8"},
                      fixed_signature({.parameters = {string}, .result = string}),
                      kernel_of<Validate>);
}

}  // namespace graft::functions
