#include <algorithm>
#include <bit>

#include "graft/algebra/expressions/attribute.h"

namespace graft {
namespace {

void drop_trailing_zeros(auto& words) {
  while (!words.empty() && words.back() == 0) words.pop_back();
}

}  // namespace

ColumnSet::ColumnSet(const Attributes& attributes) {
  for (const auto& attribute : attributes) insert(attribute->id);
}

void ColumnSet::insert(ColumnId id) {
  if (id / 64 >= words_.size()) words_.resize(id / 64 + 1);
  words_[id / 64] |= uint64_t{1} << (id % 64);
}

size_t ColumnSet::size() const {
  size_t count = 0;
  for (const uint64_t word : words_) count += std::popcount(word);
  return count;
}

std::vector<ColumnId> ColumnSet::ids() const {
  std::vector<ColumnId> found;
  for (size_t i = 0; i < words_.size(); ++i) {
    for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
      found.push_back(static_cast<ColumnId>(i * 64 + std::countr_zero(word)));
    }
  }
  return found;
}

bool ColumnSet::includes(const ColumnSet& other) const {
  if (other.words_.size() > words_.size()) return false;
  for (size_t i = 0; i < other.words_.size(); ++i) {
    if ((other.words_[i] & ~words_[i]) != 0) return false;
  }
  return true;
}

bool ColumnSet::intersects(const ColumnSet& other) const {
  for (size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

ColumnSet& ColumnSet::operator|=(const ColumnSet& other) {
  if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
  for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  return *this;
}

ColumnSet ColumnSet::operator|(const ColumnSet& other) const {
  ColumnSet result = *this;
  result |= other;
  return result;
}

ColumnSet ColumnSet::operator&(const ColumnSet& other) const {
  ColumnSet result;
  result.words_.resize(std::min(words_.size(), other.words_.size()));
  for (size_t i = 0; i < result.words_.size(); ++i) result.words_[i] = words_[i] & other.words_[i];
  drop_trailing_zeros(result.words_);
  return result;
}

ColumnSet ColumnSet::operator-(const ColumnSet& other) const {
  ColumnSet result = *this;
  for (size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    result.words_[i] &= ~other.words_[i];
  }
  drop_trailing_zeros(result.words_);
  return result;
}

}  // namespace graft
