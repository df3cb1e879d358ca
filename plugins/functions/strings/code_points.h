#pragma once

// Reading and writing Unicode code points. ICU's macros need no library, so any module can use it.

#include <unicode/utf8.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "graft/plugins/functions/strings/utf8.h"

namespace graft::functions {

inline constexpr int32_t replacement_code = 0xFFFD;

// Removes the first character of a text that is not empty. Negative if that is not valid UTF-8.
inline int32_t take_code(std::string_view& text) {
  size_t size = 0;
  int32_t code = 0;
  U8_NEXT(text, size, text.size(), code);
  text.remove_prefix(size);
  return code;
}

inline void append_code(int32_t code, std::string& out) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code < 0 ? replacement_code : code);
  out.append(bytes.data(), size);
}

inline bool is_valid_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    if (take_code(text) < 0) return false;
  }
  return true;
}

// With U+FFFD for each sequence that is not valid.
inline std::string make_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) append_code(take_code(text), valid);
  return valid;
}

// Java counts a character beyond U+FFFF as two.
inline size_t count_utf16_units(std::string_view text) {
  return count_characters(text) +
         std::ranges::count_if(text, [](char byte) { return (byte & 0xF0) == 0xF0; });
}

inline std::string_view first_utf16_units(std::string_view text, size_t count) {
  std::string_view rest = text;
  for (size_t taken = 0; taken < count && !rest.empty();) taken += take_code(rest) > 0xFFFF ? 2 : 1;
  return text.substr(0, text.size() - rest.size());
}

}  // namespace graft::functions
