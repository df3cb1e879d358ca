#include <algorithm>
#include <bit>

#include "graft/algebra/expressions/attribute.h"

namespace graft {
namespace {

uint64_t bit_of(ColumnId id) { return uint64_t{1} << (id % 64); }

// The first word with at least this index.
auto seek(auto first, auto last, uint32_t index) {
  return std::partition_point(first, last, [&](const auto& word) { return word.index < index; });
}

// Calls visit(word of `words`, the bits that `others` has there) until it returns false.
bool all_beside(const auto& words, const auto& others, auto visit) {
  auto other = others.begin();
  for (const auto& word : words) {
    if (other != others.end() && other->index < word.index) {
      other = seek(other + 1, others.end(), word.index);
    }
    const bool found = other != others.end() && other->index == word.index;
    if (!visit(word, found ? (other++)->bits : 0)) return false;
  }
  return true;
}

}  // namespace

ColumnSet::ColumnSet(const Attributes& attributes) {
  // Columns come in runs of ids, so the next is most often in the same word.
  Word* word = nullptr;
  for (const auto& attribute : attributes) {
    const ColumnId id = attribute->id;
    if (word && word->index == id / 64) {
      word->bits |= bit_of(id);
      continue;
    }
    insert(id);
    word = words_.back().index == id / 64 ? &words_.back()
                                          : seek(words_.begin(), words_.end(), id / 64);
  }
}

void ColumnSet::insert(ColumnId id) {
  const uint32_t index = id / 64;
  if (words_.empty() || words_.back().index < index) return words_.push_back({index, bit_of(id)});
  auto* word =
      words_.back().index == index ? &words_.back() : seek(words_.begin(), words_.end(), index);
  if (word->index != index) word = words_.insert(word, {index, 0});
  word->bits |= bit_of(id);
}

bool ColumnSet::contains(ColumnId id) const {
  const auto* word = seek(words_.begin(), words_.end(), id / 64);
  return word != words_.end() && word->index == id / 64 && (word->bits & bit_of(id)) != 0;
}

size_t ColumnSet::size() const {
  size_t count = 0;
  for (const Word& word : words_) count += std::popcount(word.bits);
  return count;
}

std::vector<ColumnId> ColumnSet::ids() const {
  std::vector<ColumnId> found;
  for (const Word& word : words_) {
    for (uint64_t bits = word.bits; bits != 0; bits &= bits - 1) {
      found.push_back(word.index * 64 + std::countr_zero(bits));
    }
  }
  return found;
}

bool ColumnSet::includes(const ColumnSet& other) const {
  return all_beside(other.words_, words_,
                    [](const Word& word, uint64_t ours) { return (word.bits & ~ours) == 0; });
}

bool ColumnSet::intersects(const ColumnSet& other) const {
  const bool smaller = words_.size() < other.words_.size();
  return !all_beside(smaller ? words_ : other.words_, smaller ? other.words_ : words_,
                     [](const Word& word, uint64_t bits) { return (word.bits & bits) == 0; });
}

ColumnSet& ColumnSet::operator|=(const ColumnSet& other) {
  if (empty()) return *this = other;
  size_t at = 0;
  for (const Word& word : other.words_) {
    at = seek(words_.begin() + at, words_.end(), word.index) - words_.begin();
    if (at < words_.size() && words_[at].index == word.index) {
      words_[at].bits |= word.bits;
    } else {
      words_.insert(words_.begin() + at, word);
    }
  }
  return *this;
}

ColumnSet ColumnSet::operator|(const ColumnSet& other) const {
  ColumnSet result = *this;
  result |= other;
  return result;
}

ColumnSet ColumnSet::operator&(const ColumnSet& other) const {
  const bool smaller = words_.size() < other.words_.size();
  ColumnSet result;
  all_beside(smaller ? words_ : other.words_, smaller ? other.words_ : words_,
             [&](const Word& word, uint64_t bits) {
               if ((word.bits & bits) != 0) result.words_.push_back({word.index, word.bits & bits});
               return true;
             });
  return result;
}

ColumnSet ColumnSet::operator-(const ColumnSet& other) const {
  ColumnSet result;
  all_beside(words_, other.words_, [&](const Word& word, uint64_t bits) {
    if ((word.bits & ~bits) != 0) result.words_.push_back({word.index, word.bits & ~bits});
    return true;
  });
  return result;
}

}  // namespace graft
