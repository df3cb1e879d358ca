#pragma once

// Text whose strings seldom repeat, though its words do: comments, messages, addresses of pages.

#include <absl/container/flat_hash_map.h>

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
  std::array<char, 15> text{};
  uint8_t size = 0;

  static Word first_of(std::string_view text);
  bool operator==(const Word&) const = default;
};

// Gives 2-byte codes to the common words of a column. Any other is spelled out a byte at a time.
class WordTable {
 public:
  // From a sample of the pieces. Null unless there is much text, and the codes at least halve it.
  static std::unique_ptr<WordTable> of(std::span<const Column> pieces);

  std::unique_ptr<CompressedBatch> compress(const ColumnData& plain) const;
  // Of what the compressed batches share.
  size_t bytes() const { return (first_word + codes_.size()) * sizeof(Word); }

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
  void encode(std::string_view text, std::vector<uint16_t>& out) const;

  absl::flat_hash_map<Word, uint16_t, Hash> codes_;
  std::shared_ptr<Word[]> words_;
};

}  // namespace graft::cache
