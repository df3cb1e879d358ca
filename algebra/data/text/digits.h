#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

// These give the end of what they wrote, and may spoil the seven bytes after it.
namespace graft::detail {

// For a value below 100.
inline char* write_two_digits(char* out, uint32_t value) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}

// For a value below 100,000,000, and a width of 1 to 8. Each step halves all the lanes of a word at
// once, so that the length of the number causes no branch.
inline char* write_short_digits(char* out, uint32_t value, int width) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x7F'0000'007F;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0xF'000F'000F'000F;
  const uint64_t digits = tens | (twos - 10 * tens) << 8;
  const int skipped = std::min(std::countr_zero(digits) / 8, 8 - width);
  const uint64_t text = (digits | 0x3030'3030'3030'3030) >> 8 * skipped;
  std::memcpy(out, &text, sizeof text);
  return out + 8 - skipped;
}

// With zeros in front, up to `width` digits, which is 1 to 24.
inline char* write_digits(char* out, uint64_t value, int width = 1) {
  constexpr uint64_t eight = 100'000'000;
  if (value < eight && width <= 8) return write_short_digits(out, value, width);
  const uint64_t upper = value / eight;
  if (upper < eight && width <= 16) {
    out = write_short_digits(out, upper, std::max(width - 8, 1));
  } else {
    out = write_short_digits(out, upper / eight, std::max(width - 16, 1));
    out = write_short_digits(out, upper % eight, 8);
  }
  return write_short_digits(out, value % eight, 8);
}

inline char* write_signed(char* out, int64_t value, int width = 1) {
  *out = '-';
  const auto bits = static_cast<uint64_t>(value);
  return write_digits(out + (value < 0 ? 1 : 0), value < 0 ? -bits : bits, width);
}

}  // namespace graft::detail
