#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/runtime/rows/hash.h"

namespace graft::cache {

// Gives codes to the strings that one worker sees of a column, until they prove too many.
class LocalDictionary {
 public:
  explicit LocalDictionary(DataType type) : column_(new_column(type, 0)) {}

  // The rows as 2-byte codes, without null flags; null once it has given up. The result's
  // dictionary is filled in by seal().
  std::shared_ptr<ColumnData> encode(const ColumnData& column, Selection rows);
  void seal();

 private:
  struct Hash {
    size_t operator()(const StringRef& text) const { return hash_string(text, 0); }
  };

  uint32_t code_of(const StringRef& text);

  std::shared_ptr<ColumnData> column_;
  std::vector<StringRef> values_;
  Arena bytes_;
  absl::flat_hash_map<StringRef, uint32_t, Hash> codes_;
  // Our codes for those of the input's latest dictionary, as far as they have come up.
  Column input_dictionary_;
  std::vector<uint32_t> translated_;
};

// The workers' dictionaries as one, sorted.
class MergedDictionary {
 public:
  // Null unless all the pieces are dictionary-coded, and their strings are few and repeat.
  static std::unique_ptr<MergedDictionary> of(std::span<const Column> pieces, size_t rows);

  const Column& values() const { return values_; }
  // Our code for each of a piece's.
  const uint16_t* translation(const ColumnData& piece) const {
    return translations_.at(piece.dictionary.get()).data();
  }

 private:
  Column values_;
  absl::flat_hash_map<const ColumnData*, std::vector<uint16_t>> translations_;
};

}  // namespace graft::cache
