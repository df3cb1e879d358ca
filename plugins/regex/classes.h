#pragma once

// The sets of characters that Java has names for.

#include <unicode/uniset.h>

#include <optional>
#include <string>
#include <string_view>

namespace graft::regex {

using CharacterSet = icu::UnicodeSet;

// As in `(?i)`, in this order.
struct Flags {
  bool ignore_case = false;      // i
  bool unix_lines = false;       // d
  bool multiline = false;        // m
  bool dot_all = false;          // s
  bool unicode_case = false;     // u
  bool comments = false;         // x
  bool unicode_classes = false;  // U
};

// `\d`, `\W` and their like, by the letter.
std::optional<CharacterSet> shorthand_class(int32_t letter, Flags flags);
// `\p{name}`
std::optional<CharacterSet> named_class(std::string_view name, Flags flags);
// The characters from `first` to `last`, in each case that the flags allow.
CharacterSet character_range(int32_t first, int32_t last, Flags flags);
CharacterSet line_breaks(Flags flags);

// In a syntax that RE2 and ICU share.
std::string spell(const CharacterSet& set);

}  // namespace graft::regex
