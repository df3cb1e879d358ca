#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace graft::functions {

// Spark's variant of MurmurHash3 x86_32. No library has it: it mixes in each byte after the last
// whole word as a word of its own.
inline uint32_t murmur3(std::string_view bytes, uint32_t hash) {
  const auto mix = [&](uint32_t word) {
    hash = std::rotl(hash ^ (std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593), 13) * 5 + 0xE6546B64;
  };
  size_t at = 0;
  for (uint32_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    mix(word);
  }
  for (; at < bytes.size(); ++at) mix(static_cast<uint32_t>(static_cast<int8_t>(bytes[at])));
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

}  // namespace graft::functions
