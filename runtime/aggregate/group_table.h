#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/rows/row_format.h"
#include "graft/runtime/rows/row_pages.h"

namespace graft {

// A group is a row of aggregate states, then its key's hash, then its key.
struct GroupLayout {
  size_t states_size;
  RowFormat key;

  size_t hash_offset() const { return states_size; }
  size_t key_offset() const { return states_size + 8; }
  size_t row_size() const { return key_offset() + key.size(); }
};

// Finds groups by hash, with linear probing. A slot holds a group's address and 16 more bits of its
// hash, so that a probe seldom reads a group that is not the one.
class GroupIndex {
 public:
  // Empty, with room for `groups`.
  explicit GroupIndex(size_t groups);

  size_t capacity() const { return (mask_ + 1) / 2; }
  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }

  // The group with this hash that `is_it(group)` accepts; if there is none, the one from `make()`.
  template <class IsIt, class Make>
  std::byte* find_or_add(uint64_t hash, IsIt&& is_it, Make&& make) const {
    const uint64_t salt = hash << address_bits;
    for (size_t i = home(hash);; i = (i + 1) & mask_) {
      const uint64_t slot = slots_[i];
      if (slot == 0) {
        std::byte* group = make();
        slots_[i] = salt | reinterpret_cast<uintptr_t>(group);
        return group;
      }
      if ((slot ^ salt) >> address_bits == 0 && is_it(address_in(slot))) return address_in(slot);
    }
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const uint64_t slot : std::span(slots_, mask_ + 1)) {
      if (slot != 0) visit(address_in(slot));
    }
  }

 private:
  static constexpr int address_bits = 48;

  static std::byte* address_in(uint64_t slot) {
    return reinterpret_cast<std::byte*>(slot << (64 - address_bits) >> (64 - address_bits));
  }
  // The low bits are the salt, and the high ones choose the partition.
  size_t home(uint64_t hash) const { return (hash >> 16) & mask_; }

  size_t mask_;
  std::shared_ptr<uint64_t[]> memory_;
  uint64_t* slots_;
};

// One worker's groups, radix-partitioned by hash. It aggregates what it cheaply can: when keys
// seldom come up again, it forgets the groups that it has and starts new ones, for the merge to
// unite.
class GroupTable {
 public:
  static constexpr int partition_bits = 6;
  static constexpr size_t partition_count = size_t{1} << partition_bits;

  explicit GroupTable(const GroupLayout& layout);

  // Sets groups[i] to a group for the key in rows[i]. Groups never move.
  void find(std::span<const Column> keys, Selection rows, std::byte** groups);

  RowPages& partition(size_t index) { return partitions_[index]; }
  // Whether no key has two groups.
  bool distinct() const { return !forgot_; }
  Arena& arena() { return arena_; }

 private:
  void sample(uint64_t hash);
  void make_room(size_t new_groups);
  std::byte* add_group(size_t row);

  const GroupLayout& layout_;
  std::vector<RowPages> partitions_;
  Arena arena_;
  GroupIndex index_;
  size_t indexed_ = 0;
  size_t lookups_ = 0;  // since the index was last empty
  bool forgot_ = false;
  // The hashes of a few of the groups, which show keys that come again only after being forgotten.
  absl::flat_hash_set<uint64_t> sampled_;
  size_t made_again_ = 0;

  RowBatch keys_;
  std::vector<uint32_t> run_starts_;
};

}  // namespace graft
