#pragma once

// The hash of keys. It is the same in every process, so that it can partition rows among them.

#include <cstdint>
#include <cstring>

#include "graft/algebra/data/string_ref.h"
#include "graft/algebra/data/type.h"

namespace graft {

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(static_cast<void*>(&value), address, sizeof value);
  return value;
}

template <class T>
void store(void* address, const T& value) {
  std::memcpy(address, static_cast<const void*>(&value), sizeof value);
}

// Folding the halves of a wide product together makes every bit depend on every other.
inline uint64_t hash_word(uint64_t word, uint64_t seed = 0) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  constexpr uint64_t digits_of_pi = 0x243f6a8885a308d3;
  const UInt128 product = UInt128{word ^ seed ^ digits_of_pi} * golden_ratio;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t hash_string(const StringRef& text, uint64_t seed) {
  seed = hash_word(text.head(), seed);
  if (text.is_inline()) return hash_word(text.tail(), seed);
  const char* last = text.data() + text.size() - 8;
  for (const char* next = text.data() + 4; next < last; next += 8) {
    seed = hash_word(load<uint64_t>(next), seed);
  }
  return hash_word(load<uint64_t>(last), seed);
}

}  // namespace graft
