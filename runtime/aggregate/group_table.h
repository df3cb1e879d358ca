#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/aggregate/states.h"
#include "graft/runtime/rows/row_format.h"
#include "graft/runtime/rows/row_pages.h"

namespace graft {

// A group is a row of aggregate states, then its key, and then, unless that is one word, its hash.
struct GroupLayout {
  GroupLayout(size_t states_size, const Schema& keys)
      : states_size(states_size), keys(keys), key(keys, RowFormat::Use::group_key) {}

  size_t key_offset() const { return states_size; }
  size_t hash_offset() const { return states_size + key.size(); }
  size_t row_size() const { return hash_offset() + (key.is_one_word() ? 0 : 8); }
  uint64_t hash_of(const std::byte* group) const {
    const auto last_word = load<uint64_t>(group + row_size() - 8);
    return key.is_one_word() ? hash_word(last_word) : last_word;
  }
  // Hands on such groups in batches. `strings` keeps their keys alive.
  void give(Groups groups, const Owner& strings, TakeGroups take) const;

  size_t states_size;
  Schema keys;
  RowFormat key;
};

// Finds groups by hash, with linear probing. A slot holds a group's address and 16 more bits of its
// hash, so that a probe seldom reads a group that is not the one.
class GroupIndex {
 public:
  // Empty, with room for `groups`.
  explicit GroupIndex(size_t groups);

  size_t capacity() const { return (mask_ + 1) / 2; }
  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  void prefetch_group(uint64_t hash) const { __builtin_prefetch(address_in(slots_[home(hash)])); }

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
  size_t size() const { return size_; }
  // How many keys there would be in the end, if the rows so far were a random sample.
  double expected_groups() const;
  const Arena& strings() const { return strings_; }
  // Frees memory, once no more groups are to be found.
  void drop_index() { index_ = GroupIndex(1); }

 private:
  size_t find_runs(auto equal);
  void look_up(size_t runs, auto equal, std::byte** groups);
  void sample(uint64_t hash);
  bool keys_come_back() const { return made_again_ > sampled_.size(); }
  void make_room(size_t new_groups);
  std::byte* add_group(size_t row);

  const GroupLayout& layout_;
  std::vector<RowPages> partitions_;
  Arena strings_;
  size_t size_ = 0;
  GroupIndex index_;
  size_t indexed_ = 0;
  size_t lookups_ = 0;  // since the index was last empty
  bool forgot_ = false;
  size_t to_add_unseen_ = 0;  // rows that become groups without a look at the index
  size_t batches_without_runs_ = 0;
  // The hashes of a few of the groups, which show keys that come again only after being forgotten.
  absl::flat_hash_set<uint64_t> sampled_;
  size_t made_again_ = 0;

  RowBatch keys_;
  std::vector<uint64_t> word_hashes_;
  const uint64_t* hashes_ = nullptr;
  std::vector<uint32_t> run_starts_;
};

}  // namespace graft
