#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "graft/algebra/data/column.h"
#include "graft/runtime/interpreter/filter/simd.h"
#include "graft/runtime/interpreter/interpreter.h"

namespace graft::interpreter {

// Some of a batch's rows, a bit for each.
class RowMask {
 public:
  // None of them.
  explicit RowMask(size_t batch_size) : size_(batch_size) {}
  RowMask(size_t batch_size, Selection rows);
  static RowMask nulls_of(const ColumnData& column);

  size_t batch_size() const { return size_; }
  uint64_t* words() { return words_.data(); }
  void clear() { words_.fill(0); }

  size_t count() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return count;
  }
  bool empty() const {
    return std::ranges::all_of(words_, [](uint64_t word) { return word == 0; });
  }
  // `count` is count().
  Selection list(size_t count, uint32_t* out) const {
    simd::list_bits(words_.data(), (size_ + 63) / 64, count, out);
    return {out, count};
  }

  void operator&=(const RowMask& other) {
    for (size_t w = 0; w < words_.size(); ++w) words_[w] &= other.words_[w];
  }
  void operator|=(const RowMask& other) {
    for (size_t w = 0; w < words_.size(); ++w) words_[w] |= other.words_[w];
  }
  void operator-=(const RowMask& other) {
    for (size_t w = 0; w < words_.size(); ++w) words_[w] &= ~other.words_[w];
  }

  // Whether a vector loop over this many bytes of every row beats keep_if().
  bool favours_vectors(size_t bytes_per_row) const {
    return bytes_per_row * size_ <= 128 * count();
  }

  // Tests row by row, without branching on the answers. It may test rows that are not in the mask.
  template <class Test>
  void keep_if(Test test) {
    const size_t kept = count();
    if (kept < size_ / 2) {
      RowBuffer buffer;
      for (const uint32_t row : std::span(list(kept, buffer.rows).rows, kept)) {
        words_[row / 64] ^= uint64_t{!test(row)} << (row % 64);
      }
      return;
    }
    for (size_t start = 0; start < size_; start += 64) {
      uint64_t word = 0;
      for (size_t row = std::min(start + 64, size_); row-- > start;) word = 2 * word + test(row);
      words_[start / 64] &= word;
    }
  }

 private:
  size_t size_;
  std::array<uint64_t, batch_capacity / 64> words_{};
};

}  // namespace graft::interpreter
