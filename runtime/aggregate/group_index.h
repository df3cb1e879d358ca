#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/aggregate/states.h"
#include "graft/runtime/rows/row_format.h"

namespace graft {

// Look-ups go in steps over so many rows, so that their cache misses overlap.
inline constexpr size_t lookup_block = 128;

// A group is a row of aggregate states, then its key, and then, unless that is short, its hash.
struct GroupLayout {
  GroupLayout(size_t states_size, const Schema& keys);

  size_t key_offset() const { return states_size; }
  size_t key_end() const { return states_size + key.size(); }
  size_t row_size() const { return key_end() + (has_short_key() ? 0 : 8); }
  bool has_short_key() const { return key.size() <= 16 && strings == 0; }

  uint64_t hash_of_short(const std::byte* short_key) const {
    const uint64_t hash = hash_word(load<uint64_t>(short_key));
    return key.is_one_word() ? hash : hash_word(load<uint64_t>(short_key + 8), hash);
  }
  uint64_t hash_of(const std::byte* group) const {
    return has_short_key() ? hash_of_short(group + key_offset())
                           : load<uint64_t>(group + key_end());
  }

  void prefetch(const std::byte* group) const {
    __builtin_prefetch(group + key_offset());
    __builtin_prefetch(group + key_end());
  }
  void prefetch_strings(const std::byte* group) const {
    for (size_t i = 1; i <= strings; ++i) {
      // The last word of an inline string is no address, but fetching it does no harm.
      __builtin_prefetch(load<const char*>(group + key_end() - i * sizeof(StringRef) + 8));
    }
  }

  // Hands on such groups in batches. `owner` keeps their keys' strings alive.
  void give(Groups groups, const Owner& owner, TakeGroups take) const;

  size_t states_size;
  Schema keys;
  RowFormat key;
  size_t strings;  // at the end of the key
};

// Finds groups by hash, with linear probing. A slot holds a group's address and 16 more bits of its
// hash, so that a probe seldom reads a group that is not the one.
class GroupIndex {
 public:
  // Empty, with room for `groups`.
  explicit GroupIndex(size_t groups);

  size_t capacity() const { return (mask_ + 1) / 2; }
  void prefetch(uint64_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }

  // Without a branch: a group near the start of the probe that may have this hash, or `none`.
  std::byte* guess(uint64_t hash, std::byte* none) const {
    const uint64_t salt = salt_of(hash);
    auto found = reinterpret_cast<uint64_t>(none);
    for (size_t step = guessed_slots; step-- > 0;) {
      const uint64_t slot = slots_[(home(hash) + step) & mask_];
      const bool matches = (slot ^ salt) >> address_bits == 0;
      found = __builtin_unpredictable(matches) ? slot : found;
    }
    return address_in(found);
  }

  // The group with this hash that `is_it(group)` accepts; if there is none, the one from `make()`.
  template <class IsIt, class Make>
  std::byte* find_or_add(uint64_t hash, IsIt&& is_it, Make&& make) const {
    const uint64_t salt = salt_of(hash);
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

  std::vector<std::byte*> groups() const;

  // Calls visit(group, hash) for each, once its key and its slot have been fetched.
  template <class Visit>
  void visit_prefetched(const GroupLayout& layout, Groups groups, bool reads_keys,
                        Visit&& visit) const {
    uint64_t hashes[lookup_block];
    for (size_t first = 0; first < groups.size(); first += lookup_block) {
      const Groups block = groups.subspan(first, std::min(lookup_block, groups.size() - first));
      for (const std::byte* group : block) layout.prefetch(group);
      for (size_t i = 0; i < block.size(); ++i) prefetch(hashes[i] = layout.hash_of(block[i]));
      for (const std::byte* group : block.first(reads_keys ? block.size() : 0))
        layout.prefetch_strings(group);
      for (size_t i = 0; i < block.size(); ++i) visit(block[i], hashes[i]);
    }
  }

 private:
  static constexpr int address_bits = 48;
  static constexpr size_t guessed_slots = 3;

  // Never that of an empty slot.
  static uint64_t salt_of(uint64_t hash) { return (hash | 1) << address_bits; }
  static std::byte* address_in(uint64_t slot) {
    return reinterpret_cast<std::byte*>(slot << (64 - address_bits) >> (64 - address_bits));
  }
  // The low bits are the salt, and the high ones choose the partition.
  size_t home(uint64_t hash) const { return (hash >> 16) & mask_; }

  size_t mask_;
  std::shared_ptr<uint64_t[]> memory_;
  uint64_t* slots_;
};

}  // namespace graft
