#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace graft::functions {

// Copies the text with its ASCII letters in one case, and tells whether all of it is ASCII.
template <bool Upper>
bool copy_in_ascii_case(std::string_view text, char* out) {
  constexpr uint64_t each = 0x0101'0101'0101'0101;
  uint64_t seen = 0;
  const auto copy = [&]<class Word>(size_t at, Word word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    seen |= word;
    const uint64_t low = word & 0x7F * each;
    const uint64_t from_a = low + (0x80 - (Upper ? 'a' : 'A')) * each;
    const uint64_t past_z = low + (0x7F - (Upper ? 'z' : 'Z')) * each;
    word ^= static_cast<Word>(((from_a ^ past_z) & ~uint64_t{word} & 0x80 * each) >> 2);
    std::memcpy(out + at, &word, sizeof word);
  };
  // The last word overlaps the one before it.
  const auto copy_all = [&](auto word) {
    for (size_t at = 0; at + sizeof word < text.size(); at += sizeof word) copy(at, word);
    copy(text.size() - sizeof word, word);
  };
  if (text.size() >= 8) {
    copy_all(uint64_t{});
  } else if (text.size() >= 4) {
    copy_all(uint32_t{});
  } else if (!text.empty()) {
    copy_all(uint8_t{});
  }
  return (seen & 0x80 * each) == 0;
}

}  // namespace graft::functions
