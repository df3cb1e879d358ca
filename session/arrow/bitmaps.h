#pragma once

// Arrow has a bit for each boolean and NULL flag, where Graft has a byte.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace graft::c_data {

// Arrow's buffers need not be aligned.
template <class T>
T load(const void* buffer, int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

inline bool bit_at(const void* bits, int64_t index) {
  return load<uint8_t>(bits, index >> 3) >> (index & 7) & 1;
}

inline constexpr uint64_t low_bits = 0x0101'0101'0101'0101;

inline void unpack_bits(const void* bits, int64_t first, size_t count, bool invert, uint8_t* out) {
  const uint8_t* const end = out + count;
  for (; out != end && first % 8 != 0; ++first) *out++ = bit_at(bits, first) != invert;
  for (; end - out >= 8; out += 8, first += 8) {
    const uint64_t spread = load<uint8_t>(bits, first >> 3) * low_bits & 0x8040'2010'0804'0201;
    const uint64_t bytes = ((spread + 0x7F * low_bits) >> 7 & low_bits) ^ (invert ? low_bits : 0);
    std::memcpy(out, &bytes, sizeof bytes);
  }
  for (; out != end; ++first) *out++ = bit_at(bits, first) != invert;
}

// Fills (count + 7) / 8 bytes.
inline void pack_bits(const uint8_t* bytes, size_t count, bool invert, uint8_t* out) {
  const auto pack = [invert](uint64_t eight) {
    return static_cast<uint8_t>(((invert ? ~eight : eight) & low_bits) * 0x0102'0408'1020'4080 >>
                                56);
  };
  for (; count >= 8; count -= 8, bytes += 8) *out++ = pack(load<uint64_t>(bytes, 0));
  if (count == 0) return;
  uint64_t rest = 0;
  std::memcpy(&rest, bytes, count);
  *out = pack(rest) & ((1 << count) - 1);
}

}  // namespace graft::c_data
