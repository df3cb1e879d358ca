#include "graft/tools/cli/cells.h"

#include <absl/strings/escaping.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "graft/algebra/data/text.h"
#include "graft/algebra/user_types/casts.h"

namespace graft::cli {

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
  };
  out += '"';
  while (true) {
    const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) break;

    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
    if (length < 0) {
      out += "\uFFFD";
    } else if (length > 1) {
      out += text.substr(0, length);
    } else if (const size_t i = std::string_view("\"\\\n\r\t").find(text[0]); i != text.npos) {
      out += {'\\', "\"\\nrt"[i]};
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", code);
    }
    text.remove_prefix(length < 0 ? 1 : length);
  }
  out += '"';
}

bool is_json_literal(DataType type) {
  if (has_own_text(type)) return false;
  return type.is(TypeId::boolean) || type.is_integral() || type.is(TypeId::decimal);
}

bool is_json_string(DataType type) {
  return type.is(TypeId::string) || type.is_datetime() || type.is_interval();
}

void append_json_value(std::string& out, const Value& value, absl::TimeZone zone) {
  const DataType type = value.type();
  if (value.is_null()) {
    out += "null";
  } else if (has_own_text(type)) {
    append_json_value(out, as_shown(value), zone);
  } else if (is_json_literal(type) || (type.is_floating() && std::isfinite(value.real()))) {
    out += display_text(value, zone);
  } else if (type.is(TypeId::binary)) {
    append_json_string(out, absl::Base64Escape(value.bytes()));
  } else if (!type.is_nested()) {
    append_json_string(out, display_text(value, zone));
  } else {
    out += type.is(TypeId::array) ? '[' : '{';
    for (size_t i = 0; i < value.parts().size(); ++i) {
      const Value& part = value.parts()[i];
      const bool is_entry = type.is(TypeId::map);
      if (i > 0) out += ',';
      if (!type.is(TypeId::array)) {
        append_json_string(out,
                           is_entry ? display_text(part.parts()[0], zone) : type.fields()[i].name);
        out += ':';
      }
      append_json_value(out, is_entry ? part.parts()[1] : part, zone);
    }
    out += type.is(TypeId::array) ? ']' : '}';
  }
}

}  // namespace graft::cli
