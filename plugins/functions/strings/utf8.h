#pragma once

// Counting in characters. A character is a byte and the continuation bytes after it, so that text
// which is not valid UTF-8 is safe too.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace graft::functions {

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

inline bool is_ascii(std::string_view text) {
  uint64_t bits = 0;
  if (text.size() < sizeof bits) {
    for (const char byte : text) bits |= static_cast<uint8_t>(byte);
  } else {
    const auto word_at = [&](size_t at) {
      uint64_t word = 0;
      std::memcpy(&word, &text[at], sizeof word);
      return word;
    };
    bits = word_at(text.size() - 8);
    for (size_t at = 0; at + 8 < text.size(); at += 8) bits |= word_at(at);
  }
  return (bits & 0x8080'8080'8080'8080) == 0;
}

// How many characters start in the word at `bytes`, but for its first `skipped` bytes.
template <class Word = uint64_t>
size_t starts_in_word(const char* bytes, size_t skipped = 0) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const uint64_t starts = static_cast<Word>(~word | word << 1) & 0x8080'8080'8080'8080;
  return __builtin_popcountll(starts >> 8 * skipped);
}

inline size_t count_characters(std::string_view text) {
  const size_t size = text.size();
  size_t count = 0;
  if (size < 4) {
    for (const char byte : text) count += is_continuation(byte) ? 0 : 1;
    return count;
  }
  // The last word overlaps the one before it.
  if (size <= 8) {
    return starts_in_word<uint32_t>(&text.front()) +
           starts_in_word<uint32_t>(&text[size - 4], 8 - size);
  }
  size_t at = 0;
  for (; at + 8 < size; at += 8) count += starts_in_word(&text[at]);
  return count + starts_in_word(&text[size - 8], at + 8 - size);
}

// The first `count` characters, or all that there are.
inline std::string_view first_characters(std::string_view text, size_t count) {
  if (count >= text.size()) return text;
  size_t at = 0;
  for (; count >= 8 && at + 8 <= text.size(); at += 8) count -= starts_in_word(&text[at]);
  // Where the next bytes are whole characters, there is nothing to count.
  if (count < 8 && at + 8 <= text.size() && starts_in_word(&text[at]) == 8) {
    return {text.data(), at + count};
  }
  for (; at < text.size(); ++at) {
    if ((at == 0 || !is_continuation(text[at])) && count-- == 0) break;
  }
  return {text.data(), at};
}

inline std::string_view skip_characters(std::string_view text, size_t count) {
  text.remove_prefix(first_characters(text, count).size());
  return text;
}

inline std::string_view last_characters(std::string_view text, size_t count) {
  size_t at = text.size();
  for (; count > 8 && at >= 8; at -= 8) count -= starts_in_word(&text[at - 8]);
  if (at >= 8 && starts_in_word(&text[at - 8]) == 8) return text.substr(at - count);
  while (at > 0 && count > 0) count -= is_continuation(text[--at]) ? 0 : 1;
  text.remove_prefix(at);
  return text;
}

}  // namespace graft::functions
