#include "graft/runtime/aggregate/group_table.h"

#include <algorithm>
#include <numeric>

namespace graft {
namespace {

// An index of this many groups stays in the second-level cache. It grows past that only if keys
// come up again, and never past the other limit.
constexpr size_t cached_groups = size_t{1} << 15;
constexpr size_t max_groups = size_t{1} << 21;
constexpr size_t groups_per_sample = 256;
constexpr size_t groups_worth_prefetching = 4096;
constexpr size_t batches_per_look_for_runs = 16;
// Where an index has found nothing, so many rows go without one.
constexpr size_t rows_added_unseen = 8 * cached_groups;

}  // namespace

GroupTable::GroupTable(const GroupLayout& layout)
    : layout_(layout),
      partitions_(partition_count, RowPages(layout.row_size())),
      index_(64),
      no_group_(layout.row_size()),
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

// Most rows are settled by a guess, in loops without branches. Only the rest walk the index.
void GroupTable::look_up_block(std::span<const uint32_t> rows, auto equal, std::byte** groups) {
  const GroupIndex& index = index_;
  const uint64_t* hashes = hashes_;
  std::byte* const none = no_group_.data();
  const auto has_key = [&, keys = keys_.data(), size = layout_.key.size(),
                        offset = layout_.key_offset()](const std::byte* group, size_t row) {
    return equal(group + offset, keys + row * size);
  };

  std::byte* guesses[lookup_block];
  const bool is_large = indexed_ >= groups_worth_prefetching;
  for (const uint32_t row : rows.first(is_large ? rows.size() : 0)) index.prefetch(hashes[row]);
  for (size_t i = 0; i < rows.size(); ++i) {
    guesses[i] = index.guess(hashes[rows[i]], none);
    layout_.prefetch(guesses[i]);
  }
  if (is_large && layout_.strings != 0) {
    for (size_t i = 0; i < rows.size(); ++i) layout_.prefetch_strings(guesses[i]);
  }

  uint32_t missed[lookup_block];
  size_t misses = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = missed[misses] = rows[i];
    groups[row] = guesses[i];
    misses += !has_key(guesses[i], row) | (guesses[i] == none);
  }
  for (const uint32_t row : std::span(missed, misses)) {
    groups[row] = index.find_or_add(
        hashes[row], [&](const std::byte* group) { return has_key(group, row); },
        [&] { return add_group(row); });
  }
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
  for (size_t first = 0; first < runs; first += lookup_block) {
    look_up_block({starts + first, std::min(lookup_block, runs - first)}, equal, groups);
  }
  indexed_ += size_ - size_before;
}

void GroupTable::find(std::span<const Column> keys, Selection rows, std::byte** groups) {
  keys_.write(keys, rows);
  if (layout_.has_short_key()) {
    word_hashes_.resize(std::max(word_hashes_.size(), rows.size));
    uint64_t* __restrict hashes = word_hashes_.data();
    const std::byte* words = keys_.data();
    const size_t size = layout_.key.size();
    for (size_t i = 0; i < rows.size; ++i) hashes[i] = layout_.hash_of_short(words + size * i);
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
  __builtin_prefetch(group + 256, 1);  // the processor follows fewer streams than there are
  for (size_t at = 0; at < layout_.states_size; at += 8) {
    store(group + at, uint64_t{0});
    asm("");  // or these few words would become a call of memset
  }
  store(group + layout_.row_size() - 8, hash);  // a short key overwrites it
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
  const size_t growth = index_.capacity() < cached_groups / 2 ? 4 : 2;
  GroupIndex larger(std::max(indexed_ + new_groups, growth * index_.capacity()));
  larger.visit_prefetched(
      layout_, index_.groups(), /*reads_keys=*/false, [&](std::byte* group, uint64_t hash) {
        larger.find_or_add(hash, [](const std::byte*) { return false; }, [group] { return group; });
      });
  index_ = std::move(larger);
}

}  // namespace graft
