#pragma once

// The vector loops of filters, chosen for the machine at run time. Bit i % 64 of word i / 64 stands
// for row i. Values are unsigned, `width` bytes each, and none past `count` is read.

#include <cstddef>
#include <cstdint>

namespace graft::interpreter::simd {

// Sets the bits of the values from `low` to `low + span`. The arithmetic wraps, so the range may
// be of signed values too.
void mark_range(const void* values, size_t width, size_t count, uint64_t low, uint64_t span,
                uint64_t* bits);
void mark_less(const void* left, const void* right, size_t width, size_t count, uint64_t* bits);
void mark_equal(const void* left, const void* right, size_t width, size_t count, uint64_t* bits);
// Clears the bit of each value that, plus `offset` and cut down to `last`, numbers a clear bit of
// `set`. Values are up to 4 bytes wide, and the sum wraps at 32 bits.
void keep_members(const void* values, size_t width, size_t count, uint32_t offset,
                  const uint64_t* set, uint32_t last, uint64_t* bits);

// Writes the numbers of the set bits, of which there are `count`, and up to 16 more of garbage.
void list_bits(const uint64_t* bits, size_t words, size_t count, uint32_t* out);

}  // namespace graft::interpreter::simd
