#pragma once

// Text whose strings seldom repeat, though its words do: comments, messages, addresses of pages.

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "graft/runtime/cache/compressed_batch.h"
#include "graft/runtime/rows/hash.h"

namespace graft::cache {

// Some letters or up to three digits, and the one other byte that may follow. It is the size of a
// vector register, so that expanding a code is one load and one store.
struct alignas(16) Word {
  static constexpr size_t max_size = 15;

  std::array<char, max_size> text{};
  uint8_t size = 0;

  // It reads 16 bytes, so the text must lie in padded memory, as that of staged pieces does.
  static Word first_of(std::string_view text);
  bool operator==(const Word& other) const {
    return std::bit_cast<UInt128>(*this) == std::bit_cast<UInt128>(other);
  }
};

// Gives 2-byte codes to the common words of a column. Any other is spelled out a byte at a time.
class WordTable {
 public:
  // From a sample of the pieces. Null unless there is much text, and the codes at least halve it.
  static std::unique_ptr<WordTable> of(std::span<const Column> pieces);

  std::unique_ptr<CompressedBatch> compress(const ColumnData& plain) const;
  // Of what the compressed batches share.
  size_t bytes() const { return word_count_ * sizeof(Word); }

 private:
  struct Hash {
    size_t operator()(const Word& word) const {
      const auto halves = std::bit_cast<std::array<uint64_t, 2>>(word);
      return hash_word(halves[0], hash_word(halves[1]));
    }
  };
  // The codes below it stand for single bytes.
  static constexpr size_t first_word = 256;

  void learn(std::span<const std::string_view> sample);
  // Where the word's code is, or would be.
  size_t slot_of(const Word& word) const;
  // `out` has room for a code for each byte. Returns the end of the codes.
  uint16_t* encode(std::string_view text, uint16_t* out) const;

  std::vector<uint16_t> codes_;  // an open hash table, where 0 is a free slot
  size_t word_count_ = 0;
  std::shared_ptr<Word[]> words_;
};

}  // namespace graft::cache
