#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "graft/algebra/data/slots.h"
#include "graft/runtime/rows/hash.h"

namespace graft::cache {

// Counts distinct values to within about 2%, by HyperLogLog (Flajolet et al. 2007).
class DistinctSketch {
 public:
  template <class T>
  void add(const T& slot) {
    // A second round, because one leaves a pattern in the hashes of consecutive integers.
    const uint64_t hash = hash_word(first_round(slot));
    const auto rank = static_cast<uint8_t>(std::countr_zero(hash | uint64_t{1} << 48) + 1);
    uint8_t& highest = ranks_[hash >> (64 - index_bits)];
    if (rank > highest) highest = rank;
  }

  void merge(const DistinctSketch& other) {
    for (size_t i = 0; i < ranks_.size(); ++i) ranks_[i] = std::max(ranks_[i], other.ranks_[i]);
  }

  double estimate() const {
    constexpr double buckets = 1 << index_bits;
    double sum = 0;
    for (const uint8_t rank : ranks_) sum += 1 / static_cast<double>(uint64_t{1} << rank);
    const double raw = 0.7213 / (1 + 1.079 / buckets) * buckets * buckets / sum;
    const auto unused = static_cast<double>(std::ranges::count(ranks_, 0));
    return raw <= 2.5 * buckets && unused > 0 ? buckets * std::log(buckets / unused) : raw;
  }

 private:
  static constexpr int index_bits = 12;

  template <class T>
  static uint64_t first_round(const T& slot) {
    if constexpr (std::same_as<T, StringRef>) {
      return hash_string(slot, 0);
    } else if constexpr (RealSlot<T>) {
      return hash_word(std::bit_cast<uint64_t>(double{slot}));
    } else if constexpr (std::same_as<T, Int128>) {
      return hash_word(static_cast<uint64_t>(slot), hash_word(static_cast<uint64_t>(slot >> 64)));
    } else {
      return hash_word(static_cast<uint64_t>(slot));
    }
  }

  std::array<uint8_t, size_t{1} << index_bits> ranks_{};
};

}  // namespace graft::cache
