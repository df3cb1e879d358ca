#include "graft/plugins/regex/classes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

namespace graft::regex {
namespace {

std::optional<CharacterSet> parse_set(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  CharacterSet set(icu::UnicodeString::fromUTF8(text), status);
  return U_SUCCESS(status) ? std::optional(set) : std::nullopt;
}

struct PosixClass {
  std::string_view name;
  std::string_view ascii;
  std::string_view unicode;
};

constexpr PosixClass posix_classes[] = {
    {"Lower", "[a-z]", "[:Lowercase:]"},
    {"Upper", "[A-Z]", "[:Uppercase:]"},
    {"Cased", "[a-zA-Z]", "[:Cased:]"},
    {"Alpha", "[a-zA-Z]", "[:Alphabetic:]"},
    {"Digit", "[0-9]", "[:Nd:]"},
    {"Alnum", "[a-zA-Z0-9]", "[[:Alphabetic:][:Nd:]]"},
    {"Word", "[a-zA-Z0-9_]", "[[:Alphabetic:][:M:][:Nd:][:Pc:][:Join_Control:]]"},
    {"Punct", "[[!-~]-[a-zA-Z0-9]]", "[:P:]"},
    {"Graph", "[!-~]", "[:graph:]"},
    {"Print", R"([\x20-~])", "[:print:]"},
    {"Blank", R"([\x20\t])", R"([[:Zs:]\t])"},
    {"Cntrl", R"([\x00-\x1F\x7F])", "[:Cc:]"},
    {"XDigit", "[0-9a-fA-F]", "[[:Nd:][:Hex_Digit:]]"},
    {"Space", R"([\x20\t-\r])", "[:White_Space:]"},
    {"ASCII", R"([\x00-\x7F])", R"([\x00-\x7F])"},
};

// What may follow `Is` or `java`, besides the above, categories and scripts.
constexpr std::pair<std::string_view, std::string_view> properties[] = {
    {"alphabetic", "[:Alphabetic:]"},
    {"assigned", "[:^Cn:]"},
    {"control", "[:Cc:]"},
    {"hexdigit", "[[:Nd:][:Hex_Digit:]]"},
    {"ideographic", "[:Ideographic:]"},
    {"joincontrol", "[:Join_Control:]"},
    {"letter", "[:L:]"},
    {"letterordigit", "[[:L:][:Nd:]]"},
    {"lowercase", "[:Lowercase:]"},
    {"noncharactercodepoint", "[:NChar:]"},
    {"punctuation", "[:P:]"},
    {"spacechar", "[:Z:]"},
    {"titlecase", "[:Lt:]"},
    {"uppercase", "[:Uppercase:]"},
    {"whitespace", "[:White_Space:]"},
};

std::optional<CharacterSet> posix_class(std::string_view name, bool unicode, Flags flags) {
  if (flags.ignore_case && (name == "Lower" || name == "Upper")) name = "Cased";
  const auto* found = std::ranges::find(posix_classes, name, &PosixClass::name);
  if (found == std::end(posix_classes)) return std::nullopt;
  return parse_set(unicode ? found->unicode : found->ascii);
}

std::optional<CharacterSet> category(std::string_view name, Flags flags) {
  if (name.empty() || name.size() > 2 || !absl::ascii_isupper(name[0])) return std::nullopt;
  if (flags.ignore_case && (name == "Lu" || name == "Ll" || name == "Lt")) name = "LC";
  return parse_set(fmt::format("[:gc={}:]", name));
}

std::optional<CharacterSet> property(std::string_view name, Flags flags) {
  const std::string key = absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"_", ""}});
  if (flags.ignore_case && key.ends_with("case")) return posix_class("Cased", true, flags);
  for (const auto& [known, set] : properties) {
    if (known == key) return parse_set(set);
  }
  if (auto set = posix_class(name, true, flags)) return set;
  if (auto set = category(name, flags)) return set;
  return parse_set(fmt::format("[:sc={}:]", name));
}

}  // namespace

std::optional<CharacterSet> shorthand_class(int32_t letter, Flags flags) {
  std::optional<CharacterSet> set;
  const int32_t lower = letter | ('a' - 'A');
  if (lower == 'd') set = posix_class("Digit", flags.unicode_classes, flags);
  if (lower == 's') set = posix_class("Space", flags.unicode_classes, flags);
  if (lower == 'w') set = posix_class("Word", flags.unicode_classes, flags);
  if (lower == 'h') set = parse_set(R"([\x20\t\xA0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000])");
  if (lower == 'v') set = line_breaks({}).add('\n', '\r');
  if (set && letter != lower) set->complement();
  return set;
}

std::optional<CharacterSet> named_class(std::string_view name, Flags flags) {
  if (name.find_first_of("[]:\\^") != name.npos) return std::nullopt;
  const std::pair<std::string_view, std::string_view> parts = absl::StrSplit(name, '=');
  if (!parts.second.empty()) {
    const std::string key = absl::AsciiStrToLower(parts.first);
    if (key == "gc" || key == "general_category") return category(parts.second, flags);
    if (key != "sc" && key != "script" && key != "blk" && key != "block") return std::nullopt;
    return parse_set(fmt::format("[:{}:]", name));
  }
  if (name == "javaWhitespace") return parse_set(R"([[[:Z:]\t-\r\x1C-\x1F]-[\xA0\u2007\u202F]])");
  if (absl::ConsumePrefix(&name, "In")) return parse_set(fmt::format("[:blk={}:]", name));
  if (absl::ConsumePrefix(&name, "Is") || absl::ConsumePrefix(&name, "java"))
    return property(name, flags);
  if (auto set = posix_class(name, flags.unicode_classes, flags)) return set;
  return category(name, flags);
}

CharacterSet character_range(int32_t first, int32_t last, Flags flags) {
  CharacterSet set(first, last);
  if (!flags.ignore_case) return set;
  if (flags.unicode_case) {
    // Java also takes the Turkish İ and ı for an i.
    const CharacterSet every_i = CharacterSet(0x130, 0x131).add('i').add('I');
    if (set.containsSome(every_i)) set.addAll(every_i);
    return set.closeOver(USET_SIMPLE_CASE_INSENSITIVE);
  }
  for (int32_t lower = 'a', upper = 'A'; lower <= 'z'; ++lower, ++upper) {
    if (set.contains(lower) || set.contains(upper)) set.add(lower).add(upper);
  }
  return set;
}

CharacterSet line_breaks(Flags flags) {
  CharacterSet set('\n', '\n');
  return flags.unix_lines ? set : set.add('\r').add(0x85).add(0x2028, 0x2029);
}

std::string spell(const CharacterSet& set) {
  if (set.isEmpty()) return R"([^\x{0}-\x{10FFFF}])";
  if (set.size() == 1) return fmt::format("\\x{{{:X}}}", set.charAt(0));
  std::string text = "[";
  for (int32_t i = 0; i < set.getRangeCount(); ++i) {
    text += fmt::format("\\x{{{:X}}}-\\x{{{:X}}}", set.getRangeStart(i), set.getRangeEnd(i));
  }
  return text + "]";
}

}  // namespace graft::regex
