// A group of rows that tie so far is sorted by one word for each row: the bits in which their next
// digits differ, and below those the row's place in the group. Rows that still tie are groups of
// their own. So a key is read only for the rows that the keys before it do not tell apart, and
// several narrow keys cost no more than one.

#include "graft/runtime/sort/row_order.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "graft/runtime/sort/digits.h"
#include "graft/runtime/sort/radix_sort.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

// With so many more bits than rows, few tie that another digit would have told apart.
constexpr int spare_bits = 10;

struct Spread {
  uint64_t min;
  int low;   // the words agree in so many of their lowest bits
  int bits;  // above those, once `min` is taken away
};

[[gnu::target_clones("avx2", "default")]] Spread spread_of(const uint64_t* words, size_t size) {
  uint64_t min = words[0];
  uint64_t max = words[0];
  uint64_t varying = 0;
  for (size_t i = 0; i < size; ++i) {
    min = std::min(min, words[i]);
    max = std::max(max, words[i]);
    varying |= words[i] ^ words[0];
  }
  const int low = varying == 0 ? 0 : std::countr_zero(varying);
  return {min, low, std::bit_width((max - min) >> low)};
}

class Sorter {
 public:
  Sorter(const Batch& batch, const SortKeys& keys, const OrderRequest& request)
      : request_(request), order_{batch.size, allocate<uint32_t>(batch.size), nullptr} {
    std::iota(order_.rows.get(), order_.rows.get() + batch.size, 0);
    if (request.breaks) {
      order_.breaks = allocate<Break>(batch.size);
      std::fill_n(order_.breaks.get(), batch.size, Break::none);
      if (batch.size != 0) order_.breaks[0] = Break::partition;
    }
    for (size_t i = 0; i < keys.size() && batch.size > 1; ++i) {
      Digit::add_all(batch.columns[keys[i].column], keys[i].options, digits_);
      if (i < request.partition_keys) partition_digits_ = digits_.size();
    }
  }

  RowOrder run() && {
    if (digits_.empty()) return std::move(order_);
    packed_ = allocate<uint64_t>(order_.size);
    scratch_ = allocate<uint64_t>(order_.size);
    groups_.push_back({0, static_cast<uint32_t>(order_.size), 0, 0});
    while (!groups_.empty()) {
      const Group group = groups_.back();
      groups_.pop_back();
      refine(group);
    }
    return std::move(order_);
  }

 private:
  // Some places whose rows agree up to a digit, and within a string up to an offset.
  struct Group {
    uint32_t begin;
    uint32_t size;
    uint32_t digit;
    uint32_t offset;
  };
  struct Packing {
    int place_bits;
    int key_bits = 0;
    int order_bits = 0;  // the lowest of those, which are not from a partition's keys
  };

  // Moves the group past the digits that the words hold whole.
  Packing pack(Group& group) {
    const size_t size = group.size;
    const Selection rows{size == order_.size ? nullptr : &order_.rows[group.begin], size};
    uint64_t* __restrict packed = packed_.get();
    uint64_t* __restrict words = scratch_.get();
    Packing packing{std::bit_width(size - 1)};
    const int room = 64 - packing.place_bits;
    const int enough = std::min(room, packing.place_bits + spare_bits);
    while (group.digit < digits_.size() && packing.key_bits < enough) {
      const bool goes_on = digits_[group.digit].load(rows, group.offset, words);
      const auto [min, low, bits] = spread_of(words, size);
      if (const int taken = std::min(bits, room - packing.key_bits); taken != 0) {
        const int shift = low + bits - taken;
        const uint64_t earlier = packing.key_bits == 0 ? 0 : UINT64_MAX;
        for (size_t i = 0; i < size; ++i) {
          packed[i] = (packed[i] & earlier) << taken | (words[i] - min) >> shift;
        }
        packing.key_bits += taken;
        if (group.digit >= partition_digits_) packing.order_bits += taken;
        if (taken < bits) break;
      }
      group.offset = goes_on ? group.offset + Digit::string_bytes : 0;
      if (!goes_on) ++group.digit;
    }
    return packing;
  }

  void refine(Group group) {
    const Packing packing = pack(group);
    if (packing.key_bits == 0) return;
    const int place_bits = packing.place_bits;
    const std::span packed(packed_.get(), group.size);
    for (size_t i = 0; i < packed.size(); ++i) packed[i] = packed[i] << place_bits | i;
    if (!std::ranges::is_sorted(packed)) {
      radix_sort(packed, place_bits, place_bits + packing.key_bits, scratch_.get());
      move_rows(group, (uint64_t{1} << place_bits) - 1);
    }
    if (request_.breaks) mark_breaks(group, packing);
    if (group.digit < digits_.size()) add_ties(group, place_bits);
  }

  void move_rows(const Group& group, uint64_t place_mask) {
    uint32_t* rows = &order_.rows[group.begin];
    const uint64_t* packed = packed_.get();
    order_.is_unchanged = false;
    if (group.size == order_.size) {
      for (size_t i = 0; i < group.size; ++i) rows[i] = packed[i] & place_mask;
      return;
    }
    uint64_t* before = scratch_.get();
    std::copy_n(rows, group.size, before);
    for (size_t i = 0; i < group.size; ++i) rows[i] = before[packed[i] & place_mask];
  }

  void mark_breaks(const Group& group, const Packing& packing) {
    Break* __restrict breaks = &order_.breaks[group.begin];
    const uint64_t* packed = packed_.get();
    for (size_t i = 1, size = group.size; i < size; ++i) {
      const uint64_t changed = (packed[i] ^ packed[i - 1]) >> packing.place_bits;
      breaks[i] = static_cast<Break>((changed != 0) + (changed >> packing.order_bits != 0));
    }
  }

  void add_ties(const Group& group, int place_bits) {
    const uint64_t* packed = packed_.get();
    for (uint32_t begin = 0, end = 1; begin < group.size; begin = end++) {
      while (end < group.size && (packed[end] ^ packed[begin]) >> place_bits == 0) ++end;
      if (end - begin == 1) continue;
      const uint32_t place = group.begin + begin;
      if (place >= request_.limit) return;
      // Ties are in the order of their numbers, so any splitter among them is first.
      if (order_.rows[place] >= request_.splitters) continue;
      groups_.push_back({place, end - begin, group.digit, group.offset});
    }
  }

  const OrderRequest& request_;
  RowOrder order_;
  std::vector<Digit> digits_;
  size_t partition_digits_ = 0;
  std::vector<Group> groups_;
  std::shared_ptr<uint64_t[]> packed_;
  std::shared_ptr<uint64_t[]> scratch_;
};

}  // namespace

RowOrder order_rows(const Batch& batch, const SortKeys& keys, const OrderRequest& request) {
  if (batch.size > UINT32_MAX) {
    throw Error("ARITHMETIC_OVERFLOW", "More than 4,294,967,295 rows share the keys of a sort.");
  }
  return Sorter(batch, keys, request).run();
}

}  // namespace graft
