#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "graft/algebra/data/memory.h"

namespace graft {

// StringRef(text) for inner loops. It is put together in registers, with no call and no branch on
// whether the text is held inline.
inline StringRef string_slot(std::string_view text) {
  const size_t size = text.size();
  uint64_t prefix = 0;
  uint64_t tail = 0;
  if (size >= 4) {
    const auto four_at = [&](size_t wanted) {
      const size_t at = std::min(wanted, size - 4);
      uint32_t bytes = 0;
      std::memcpy(&bytes, text.data() + at, sizeof bytes);
      return uint64_t{bytes} >> 8 * std::min<size_t>(wanted - at, 4);
    };
    const uint64_t rest = four_at(4) | four_at(8) << 32;
    prefix = four_at(0);
    tail = size <= StringRef::max_inline ? rest : std::bit_cast<uint64_t>(text.data());
  } else if (size > 0) {
    for (const size_t i : {size_t{0}, size / 2, size - 1}) {
      prefix |= uint64_t{static_cast<uint8_t>(text[i])} << 8 * i;
    }
  }
  return std::bit_cast<StringRef>(std::array{size | prefix << 32, tail});
}

// The same for Arena::copy().
inline StringRef copied_slot(std::string_view text, Arena& arena) {
  return text.size() <= StringRef::max_inline ? string_slot(text) : arena.copy(text);
}

}  // namespace graft
