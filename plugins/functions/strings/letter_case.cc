// upper, lower and initcap, by Unicode's rules for no particular language.

#include "graft/plugins/functions/strings/letter_case.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string>

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/ascii_case.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/functions/strings/string_writer.h"

namespace graft::functions {
namespace {

constexpr int32_t capital_i_with_dot = 0x130;
constexpr int32_t capital_sigma = 0x3A3;
constexpr int32_t final_sigma = 0x3C2;

int32_t decode(std::string_view character) {
  const int32_t code = character.empty() ? -1 : take_code(character);
  return code < 0 ? replacement_code : code;
}

bool has_case(std::string_view character) {
  const utf8proc_category_t category = utf8proc_category(decode(character));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

// utf8proc maps one letter to one. Those that become several, as ß does, also fold to several.
void append_in_case(int32_t code, bool upper, std::string& out) {
  if (code < 0x80) {
    out += upper ? absl::ascii_toupper(code) : absl::ascii_tolower(code);
    return;
  }
  std::array<int32_t, 4> folded{};
  const auto count =
      utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  const bool capital = utf8proc_category(code) == UTF8PROC_CATEGORY_LU;
  if (count > 1 && (upper ? !capital : code == capital_i_with_dot)) {
    for (const int32_t part : std::span(folded.data(), count)) {
      append_code(upper ? utf8proc_toupper(part) : part, out);
    }
  } else {
    append_code(upper ? utf8proc_toupper(code) : utf8proc_tolower(code), out);
  }
}

// Of a letter whose capital is several, as ß's is, only the first stays a capital.
void append_in_title_case(std::string_view character, std::string& out) {
  std::string capitals;
  append_in_case(decode(character), true, capitals);
  const std::string_view first = first_characters(capitals, 1);
  append_code(utf8proc_totitle(decode(first.size() == capitals.size() ? character : first)), out);
  for (std::string_view rest = skip_characters(capitals, 1); !rest.empty();) {
    append_code(utf8proc_tolower(take_code(rest)), out);
  }
}

// The two bytes that a character of two bytes becomes, or `irregular`. Each is looked up once.
constexpr uint16_t irregular = 1;
uint16_t pair_in_case(int32_t code, bool upper) {
  static std::array<std::array<std::atomic<uint16_t>, 0x800>, 2> known;
  std::atomic<uint16_t>& entry = known[upper ? 1 : 0][code];
  uint16_t pair = entry.load(std::memory_order_relaxed);
  if (pair != 0) return pair;
  std::string changed;
  append_in_case(code, upper, changed);
  pair = irregular;
  if (changed.size() == 2 && code != capital_sigma) std::memcpy(&pair, changed.data(), 2);
  entry.store(pair, std::memory_order_relaxed);
  return pair;
}

}  // namespace

// Changes the letters beyond ASCII where they are. False unless each has two bytes, and keeps them.
[[gnu::noinline]] bool change_pairs(std::span<char> text, bool upper) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<uint8_t>(text[at]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xDF || ++at == text.size() || !is_continuation(text[at])) {
      return false;
    }
    const uint16_t pair = pair_in_case((lead & 0x1F) << 6 | (text[at] & 0x3F), upper);
    if (pair == irregular) return false;
    std::memcpy(&text[at - 1], &pair, sizeof pair);
  }
  return true;
}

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
    StringWriter writer(arena, text.size());
    char* bytes = writer.extend(text.size());
    const bool is_done =
        copy_in_ascii_case<Upper>(text, bytes) || change_pairs({bytes, text.size()}, Upper);
    out = is_done ? writer.finish() : change_unicode_case(text, Upper, arena);
    return Status::ok;
  }
};

// Only a space starts a word.
struct Initcap {
  [[gnu::noinline]] Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    std::string result;
    for (const std::string_view word : absl::StrSplit(text, ' ')) {
      if (is_ascii(word)) {
        const size_t start = result.size();
        for (const char c : word)
          result += result.size() == start ? absl::ascii_toupper(c) : absl::ascii_tolower(c);
      } else {
        // The whole word is lowered, since a sigma's form depends on what precedes it.
        const std::string_view first = first_characters(word, 1);
        const StringRef lowered = change_unicode_case(word, false, arena);
        append_in_title_case(first, result);
        result += lowered.view().substr(change_unicode_case(first, false, arena).size());
      }
      result += ' ';
    }
    result.pop_back();
    out = arena.copy(result);
    return Status::ok;
  }
};

void define_letter_case(Module& module) {
  define_function<Initcap>(module, {"initcap"}, {TypeId::string}, TypeId::string);
  define_function<ChangeCase<true>>(module, {"upper", "ucase"}, {TypeId::string}, TypeId::string);
  define_function<ChangeCase<false>>(module, {"lower", "lcase"}, {TypeId::string}, TypeId::string);
}

}  // namespace graft::functions
