#include "graft/runtime/aggregate/group_table.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace graft {
namespace {

// An index of this many groups stays in the second-level cache. It grows past that only if keys
// come up again, and never past the other limit.
constexpr size_t cached_groups = size_t{1} << 15;
constexpr size_t max_groups = size_t{1} << 21;
constexpr size_t groups_per_sample = 256;
constexpr size_t prefetch_distance = 12;
constexpr size_t groups_worth_prefetching = 4096;
constexpr size_t batches_per_look_for_runs = 16;
// Where an index has found nothing, so many rows go without one.
constexpr size_t rows_added_unseen = 8 * cached_groups;

}  // namespace

void GroupLayout::give(Groups groups, const Owner& strings, TakeGroups take) const {
  for (size_t first = 0; first < groups.size(); first += batch_capacity) {
    const Groups some = groups.subspan(first, std::min(groups.size() - first, batch_capacity));
    std::vector<Column> columns;
    for (size_t k = 0; k < keys.size(); ++k)
      columns.push_back(key.read(k, {some, key_offset()}, strings));
    take(columns, some);
  }
}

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

// Tables are often clustered by a key. Only the first row of each run needs looking up.
size_t GroupTable::find_runs(auto equal) {
  const size_t rows = keys_.size();
  run_starts_.resize(std::max(run_starts_.size(), rows + 1));
  uint32_t* starts = run_starts_.data();
  if (batches_without_runs_ % batches_per_look_for_runs != 0) {
    ++batches_without_runs_;
    std::iota(starts, starts + rows, 0);
    return rows;
  }
  const std::byte* first_key = keys_.data();
  const size_t key_size = layout_.key.size();
  size_t runs = 1;
  starts[0] = 0;
  for (uint32_t i = 1; i < rows; ++i) {
    starts[runs] = i;
    runs += !equal(first_key + i * key_size, first_key + (i - 1) * key_size);
  }
  batches_without_runs_ = runs > rows - rows / 8 ? 1 : 0;
  return runs;
}

void GroupTable::look_up(size_t runs, auto equal, std::byte** groups) {
  const uint32_t* starts = run_starts_.data();
  if (to_add_unseen_ >= runs && !keys_come_back()) {
    to_add_unseen_ -= runs;
    for (size_t run = 0; run < runs; ++run) groups[starts[run]] = add_group(starts[run]);
    return;
  }
  make_room(runs);
  lookups_ += runs;
  const size_t size_before = size_;
  const GroupIndex index = index_;
  const uint64_t* hashes = hashes_;
  const std::byte* first_key = keys_.data();
  const size_t key_size = layout_.key.size();
  const size_t key_offset = layout_.key_offset();
  const size_t prefetched = indexed_ < groups_worth_prefetching ? 0 : runs;
  for (size_t run = 0; run < runs; ++run) {
    if (run + 2 * prefetch_distance < prefetched) {
      index.prefetch(hashes[starts[run + 2 * prefetch_distance]]);
      index.prefetch_group(hashes[starts[run + prefetch_distance]]);
    }
    const size_t i = starts[run];
    groups[i] = index.find_or_add(
        hashes[i],
        [&](const std::byte* group) { return equal(group + key_offset, first_key + i * key_size); },
        [&] { return add_group(i); });
  }
  indexed_ += size_ - size_before;
}

void GroupTable::find(std::span<const Column> keys, Selection rows, std::byte** groups) {
  keys_.write(keys, rows);
  if (layout_.key.is_one_word()) {
    word_hashes_.resize(std::max(word_hashes_.size(), rows.size));
    uint64_t* hashes = word_hashes_.data();
    const std::byte* words = keys_.data();
    for (size_t i = 0; i < rows.size; ++i) hashes[i] = hash_word(load<uint64_t>(words + 8 * i));
    hashes_ = hashes;
  } else {
    keys_.hash();
    hashes_ = keys_.hashes();
  }
  layout_.key.with_equality([&](auto equal) {
    const size_t runs = find_runs(equal);
    if (runs != rows.size) std::fill_n(groups, rows.size, nullptr);
    look_up(runs, equal, groups);
    if (runs == rows.size) return;
    std::byte* current = nullptr;
    for (size_t i = 0; i < rows.size; ++i) {
      groups[i] = current = __builtin_unpredictable(groups[i] != nullptr) ? groups[i] : current;
    }
  });
}

// Among n rows with d equally likely keys, about n * n / 2d have a key that came before.
double GroupTable::expected_groups() const {
  const auto groups = static_cast<double>(indexed_);
  const auto repeats = static_cast<double>(lookups_ - indexed_);
  return std::max(groups, groups * groups / (2 * (repeats + 1)));
}

inline std::byte* GroupTable::add_group(size_t row) {
  const uint64_t hash = hashes_[row];
  std::byte* group = partitions_[hash >> (64 - partition_bits)].append();
  for (size_t at = 0; at < layout_.states_size; at += 8) {
    store(group + at, uint64_t{0});
    asm("");  // or these few words would become a call of memset
  }
  store(group + layout_.row_size() - 8, hash);  // a key of one word takes its place
  layout_.key.keep(keys_[row], group + layout_.key_offset(), strings_);
  ++size_;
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
  const bool keys_come_again = lookups_ - indexed_ > indexed_ / 32 || keys_come_back();
  if (index_.capacity() >= (keys_come_again ? max_groups : cached_groups)) {
    index_ = GroupIndex(index_.capacity());
    indexed_ = lookups_ = 0;
    forgot_ = true;
    to_add_unseen_ = keys_come_again ? 0 : rows_added_unseen;
    return;
  }
  GroupIndex larger(std::max(indexed_ + new_groups, 2 * index_.capacity()));
  index_.for_each([&](std::byte* group) {
    larger.find_or_add(
        layout_.hash_of(group), [](const std::byte*) { return false; }, [group] { return group; });
  });
  index_ = std::move(larger);
}

}  // namespace graft
