#pragma once

// Java's regular expressions, rewritten for RE2 and for ICU. Each of the three reads `.`, `$`,
// `\b`,
// `\w` and `(?i)` in its own way, so the result spells them out as code points and lookarounds.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graft::regex {

// The texts in which RE2 finds what Java would. A plain text is ASCII and ends in no line break.
enum class Linear : uint8_t { never, on_plain_text, always };

struct Translation {
  std::string for_re2;
  std::string for_icu;
  Linear linear = Linear::always;
  bool needs_ascii = false;             // neither library is exact on other texts
  std::vector<std::string> groups{""};  // their names, or empty; the first is the whole match
};

// Throws INVALID_PARAMETER_VALUE.PATTERN, or UNSUPPORTED_FEATURE.
Translation translate(std::string_view pattern);

}  // namespace graft::regex
