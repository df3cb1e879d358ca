#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace graft {

// Some of the inputs of a JoinGraph, by number.
class InputSet {
 public:
  InputSet() = default;
  InputSet(std::initializer_list<size_t> inputs) {
    for (const size_t input : inputs) insert(input);
  }

  void insert(size_t input) {
    if (input / 64 >= words_.size()) words_.resize(input / 64 + 1);
    words_[input / 64] |= uint64_t{1} << input % 64;
  }
  InputSet& operator|=(const InputSet& other) {
    if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
    for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  friend InputSet operator|(InputSet a, const InputSet& b) {
    a |= b;
    return a;
  }

  bool empty() const { return words_.empty(); }
  size_t size() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return count;
  }
  bool contains(size_t input) const { return (word(input / 64) >> input % 64 & 1) != 0; }
  bool includes(const InputSet& part) const {
    for (size_t i = part.words_.size(); i-- > 0;) {
      if ((part.words_[i] & ~word(i)) != 0) return false;
    }
    return true;
  }
  bool intersects(const InputSet& other) const {
    for (size_t i = std::min(words_.size(), other.words_.size()); i-- > 0;) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  // The lowest number. The set is not empty.
  size_t first() const {
    size_t i = 0;
    while (words_[i] == 0) ++i;
    return 64 * i + std::countr_zero(words_[i]);
  }
  // From the lowest number up.
  void for_each(auto&& visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(64 * i + std::countr_zero(rest));
      }
    }
  }
  std::vector<size_t> members() const {
    std::vector<size_t> all;
    for_each([&](size_t input) { all.push_back(input); });
    return all;
  }

  bool operator==(const InputSet&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const InputSet& set) {
    return State::combine(std::move(state), set.words_);
  }

 private:
  uint64_t word(size_t i) const { return i < words_.size() ? words_[i] : 0; }

  absl::InlinedVector<uint64_t, 2> words_;  // the last is not 0
};

}  // namespace graft
