#include "graft/runtime/aggregate/group_table.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace graft {
namespace {

// An index of this many groups stays in the second-level cache. It grows past that only if keys
// come up again, and never past the other limit.
constexpr size_t cached_groups = size_t{1} << 15;
constexpr size_t max_groups = size_t{1} << 21;
constexpr size_t groups_per_sample = 256;
constexpr size_t prefetch_distance = 16;

}  // namespace

GroupIndex::GroupIndex(size_t groups)
    : mask_(std::bit_ceil(2 * groups) - 1),
      memory_(allocate<uint64_t>(mask_ + 1)),
      slots_(memory_.get()) {
  std::fill_n(slots_, mask_ + 1, 0);
}

GroupTable::GroupTable(const GroupLayout& layout)
    : layout_(layout),
      partitions_(partition_count, RowPages(layout.row_size())),
      index_(64),
      keys_(layout.key) {}

void GroupTable::find(std::span<const Column> keys, Selection rows, std::byte** groups) {
  keys_.write(keys, rows);
  keys_.hash();
  const uint64_t* hashes = keys_.hashes();
  const std::byte* first_key = keys_.data();
  const size_t key_size = layout_.key.size();
  const size_t key_offset = layout_.key_offset();
  run_starts_.resize(std::max(run_starts_.size(), rows.size + 1));
  uint32_t* starts = run_starts_.data();

  layout_.key.with_equality([&](auto equal) {
    // Tables are often clustered by a key. Only the first row of each run needs looking up.
    size_t runs = 1;
    starts[0] = 0;
    for (uint32_t i = 1; i < rows.size; ++i) {
      starts[runs] = i;
      runs += !equal(first_key + i * key_size, first_key + (i - 1) * key_size);
    }
    make_room(runs);
    lookups_ += runs;
    if (runs != rows.size) std::fill_n(groups, rows.size, nullptr);

    const GroupIndex index = index_;
    for (size_t run = 0; run < runs; ++run) {
      if (run + prefetch_distance < runs) index.prefetch(hashes[starts[run + prefetch_distance]]);
      const size_t i = starts[run];
      groups[i] = index.find_or_add(
          hashes[i],
          [&](const std::byte* group) {
            return equal(group + key_offset, first_key + i * key_size);
          },
          [&] { return add_group(i); });
    }

    if (runs == rows.size) return;
    std::byte* current = nullptr;
    for (size_t i = 0; i < rows.size; ++i) {
      groups[i] = current = __builtin_unpredictable(groups[i] != nullptr) ? groups[i] : current;
    }
  });
}

inline std::byte* GroupTable::add_group(size_t row) {
  const uint64_t hash = keys_.hashes()[row];
  std::byte* group = partitions_[hash >> (64 - partition_bits)].append();
  std::memset(group, 0, layout_.states_size);
  store(group + layout_.hash_offset(), hash);
  layout_.key.keep(keys_[row], group + layout_.key_offset(), arena_);
  ++indexed_;
  if (hash % groups_per_sample == 0) [[unlikely]]
    sample(hash);
  return group;
}

void GroupTable::sample(uint64_t hash) {
  if (sampled_.size() < max_groups / groups_per_sample) {
    made_again_ += sampled_.insert(hash).second ? 0 : 1;
  } else {
    made_again_ = 0;  // no index would hold them all
  }
}

void GroupTable::make_room(size_t new_groups) {
  if (indexed_ + new_groups <= index_.capacity()) return;
  const bool keys_come_again = lookups_ - indexed_ > indexed_ / 32 || made_again_ > sampled_.size();
  if (index_.capacity() >= (keys_come_again ? max_groups : cached_groups)) {
    index_ = GroupIndex(index_.capacity());
    indexed_ = lookups_ = 0;
    forgot_ = true;
    return;
  }
  GroupIndex larger(std::max(indexed_ + new_groups, 2 * index_.capacity()));
  index_.for_each([&](std::byte* group) {
    larger.find_or_add(
        load<uint64_t>(group + layout_.hash_offset()), [](const std::byte*) { return false; },
        [group] { return group; });
  });
  index_ = std::move(larger);
}

}  // namespace graft
