// upper and lower, by Unicode's rules for no particular language.

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <string>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/string_writer.h"
#include "graft/plugins/functions/strings/utf8.h"

namespace graft::functions {
namespace {

constexpr int32_t replacement_character = 0xFFFD;
constexpr int32_t capital_i_with_dot = 0x130;
constexpr int32_t capital_sigma = 0x3A3;
constexpr int32_t final_sigma = 0x3C2;

int32_t decode(std::string_view character) {
  int32_t code = -1;
  utf8proc_iterate(reinterpret_cast<const uint8_t*>(character.data()),
                   static_cast<utf8proc_ssize_t>(character.size()), &code);
  return code < 0 ? replacement_character : code;
}

void encode(int32_t code, std::string& out) {
  std::array<uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

bool has_case(std::string_view character) {
  const utf8proc_category_t category = utf8proc_category(decode(character));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

// utf8proc maps one letter to one. Those that become several, as ß does, also fold to several.
void append_in_case(int32_t code, bool upper, std::string& out) {
  std::array<int32_t, 4> folded{};
  const auto count =
      utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  const bool capital = utf8proc_category(code) == UTF8PROC_CATEGORY_LU;
  if (count > 1 && (upper ? !capital : code == capital_i_with_dot)) {
    for (const int32_t part : std::span(folded.data(), count)) {
      encode(upper ? utf8proc_toupper(part) : part, out);
    }
  } else {
    encode(upper ? utf8proc_toupper(code) : utf8proc_tolower(code), out);
  }
}

}  // namespace

[[gnu::noinline]] StringRef change_unicode_case(std::string_view text, bool upper, Arena& arena) {
  std::string out;
  for (std::string_view previous; !text.empty();) {
    const std::string_view character = first_characters(text, 1);
    text.remove_prefix(character.size());
    const int32_t code = decode(character);
    const bool ends_word =
        code == capital_sigma && has_case(previous) && !has_case(first_characters(text, 1));
    append_in_case(ends_word ? final_sigma : code, upper, out);
    previous = character;
  }
  return arena.copy(out);
}

template <bool Upper>
struct ChangeCase {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    if (!is_ascii(text)) [[unlikely]] {
      out = change_unicode_case(text, Upper, arena);
      return Status::ok;
    }
    StringWriter writer(arena, text.size());
    std::ranges::transform(text, writer.extend(text.size()), [](char byte) {
      const bool flips = static_cast<uint8_t>(byte - (Upper ? 'a' : 'A')) < 26;
      return static_cast<char>(byte ^ (flips ? 'a' ^ 'A' : 0));
    });
    out = writer.finish();
    return Status::ok;
  }
};

void define_letter_case(Module& module) {
  define_function<ChangeCase<true>>(module, {"upper", "ucase"}, {TypeId::string}, TypeId::string);
  define_function<ChangeCase<false>>(module, {"lower", "lcase"}, {TypeId::string}, TypeId::string);
}

}  // namespace graft::functions
