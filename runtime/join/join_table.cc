#include "graft/runtime/join/join_table.h"

#include <algorithm>
#include <bit>

namespace graft {
namespace {

constexpr int partition_bits = 4;
constexpr size_t partition_count = size_t{1} << partition_bits;
// A direct directory may always have this many slots, and beyond that some for each row.
constexpr uint64_t free_direct_slots = uint64_t{1} << 15;
constexpr uint64_t direct_slots_per_row = 8;
constexpr size_t rows_worth_sharing = 4 * batch_capacity;
constexpr size_t slots_cleared_per_morsel = size_t{1} << 18;
constexpr size_t prefetch_distance = 16;

constexpr int address_bits = 48;
constexpr uint64_t address_mask = (uint64_t{1} << address_bits) - 1;

std::byte* address_in(uint64_t word) { return reinterpret_cast<std::byte*>(word & address_mask); }

uint64_t tag_of(uint64_t hash) {
  const uint64_t lowest = uint64_t{1} << address_bits;
  return lowest << (hash & 15) | lowest << (hash >> 4 & 15);
}
size_t slot_of(uint64_t hash, size_t slots) { return (hash >> 8) & (slots - 1); }

// Neighbouring keys share a partition, so that a clustered table is built and probed in sequence.
uint64_t partition_hash(uint64_t one_word_key) { return hash_word(one_word_key >> 10); }

}  // namespace

struct JoinTable::Local {
  explicit Local(const JoinLayout& layout)
      : partitions(partition_count, RowPages(layout.row_size())),
        null_keyed(layout.row_size()),
        keys(layout.key),
        payload(layout.payload) {}

  std::vector<RowPages> partitions;
  RowPages null_keyed;  // in no chain
  Arena strings;
  uint64_t min_key = UINT64_MAX;
  uint64_t max_key = 0;
  RowBatch keys;
  RowBatch payload;
};

JoinTable::JoinTable(const JoinLayout& layout, const Execution& execution)
    : layout_(layout), locals_(execution) {}

JoinTable::~JoinTable() = default;

void JoinTable::add(const Task& task, std::span<const Column> columns, Selection rows) {
  Local& local = locals_.of(task, layout_);
  local.keys.write(columns, rows);
  local.keys.hash();
  local.payload.write(columns.subspan(layout_.key.field_count()), rows);
  std::vector<const ColumnData*> with_nulls;
  for (const uint32_t key : layout_.strict_keys) {
    if (columns[key]->nulls) with_nulls.push_back(columns[key].get());
  }

  for (size_t i = 0; i < rows.size; ++i) {
    const uint64_t hash = local.keys.hashes()[i];
    std::byte* row = nullptr;
    if (std::ranges::any_of(with_nulls, [&](const auto* key) { return key->is_null(rows[i]); })) {
      row = local.null_keyed.append();
      store(row, uint64_t{0});
    } else {
      uint64_t partition = hash;
      if (layout_.key.is_one_word()) {
        const auto key = load<uint64_t>(local.keys[i]);
        local.min_key = std::min(local.min_key, key);
        local.max_key = std::max(local.max_key, key);
        partition = partition_hash(key);
      }
      row = local.partitions[partition >> (64 - partition_bits)].append();
      store(row, hash);  // until the row is linked
    }
    layout_.key.keep(local.keys[i], row + JoinLayout::key_offset, local.strings);
    layout_.payload.keep(local.payload[i], row + layout_.payload_offset(), local.strings);
  }
}

void JoinTable::finish(Execution& execution) {
  const std::vector<Local*> locals = locals_.all();
  min_key_ = UINT64_MAX;
  uint64_t max_key = 0;
  for (const Local* local : locals) {
    for (const RowPages& partition : local->partitions) parts_.push_back(&partition);
    parts_.push_back(&local->null_keyed);
    has_null_keys_ |= local->null_keyed.size() != 0;
    strings_.adopt(local->strings);
    min_key_ = std::min(min_key_, local->min_key);
    max_key = std::max(max_key, local->max_key);
  }
  std::erase_if(parts_, [](const RowPages* part) { return part->size() == 0; });
  for (const RowPages* part : parts_) size_ += part->size();

  direct_ =
      min_key_ <= max_key && max_key - min_key_ < free_direct_slots + direct_slots_per_row * size_;
  slots_ = direct_ ? max_key - min_key_ + 1 : std::bit_ceil(2 * size_);
  // One more slot stays empty, for the direct keys that are out of range.
  const size_t length = slots_ + 1;
  directory_ = allocate<uint64_t>(length);
  const size_t pieces = length / slots_cleared_per_morsel + 1;
  execution.for_each_morsel(pieces, [&](Task&, size_t i) {
    std::fill(directory_.get() + length * i / pieces, directory_.get() + length * (i + 1) / pieces,
              0);
  });

  const size_t morsels = size_ < rows_worth_sharing ? 1 : partition_count;
  execution.for_each_morsel(morsels, [&](Task&, size_t morsel) {
    for (size_t p = morsel; p < partition_count; p += morsels) {
      for (const Local* local : locals) insert(local->partitions[p]);
    }
  });
}

void JoinTable::insert(const RowPages& rows) {
  uint64_t* directory = directory_.get();
  const auto slot_for = [&](const std::byte* row) -> uint64_t& {
    return directory[direct_ ? load<uint64_t>(row + JoinLayout::key_offset) - min_key_
                             : slot_of(load<uint64_t>(row), slots_)];
  };
  const auto link_in = [&](std::byte* row) {
    const std::atomic_ref<uint64_t> slot(slot_for(row));
    const uint64_t entry = reinterpret_cast<uintptr_t>(row) | tag_of(load<uint64_t>(row));
    uint64_t old = slot.load(relaxed);
    while (!slot.compare_exchange_weak(old, (old & ~address_mask) | entry, relaxed)) {
    }
    store(row, old & address_mask);
  };

  // Each row waits here while its slot is fetched.
  std::byte* waiting[prefetch_distance] = {};
  size_t count = 0;
  rows.for_each([&](std::byte* row) {
    __builtin_prefetch(&slot_for(row), 1);
    if (std::byte* ready = std::exchange(waiting[count++ % prefetch_distance], row)) link_in(ready);
  });
  for (size_t i = 0; i < prefetch_distance; ++i) {
    if (std::byte* ready = waiting[(count + i) % prefetch_distance]) link_in(ready);
  }
}

void JoinTable::start(RowBatch& keys, JoinPairs& candidates) const {
  const uint64_t* directory = directory_.get();
  const size_t slots = slots_;
  const size_t count = keys.size();
  size_t found = 0;
  const auto look_up = [&](auto slot_at, auto may_match) {
    for (uint32_t i = 0; i < count; ++i) {
      if (i + prefetch_distance < count)
        __builtin_prefetch(&directory[slot_at(i + prefetch_distance)]);
      const uint64_t entry = directory[slot_at(i)];
      candidates.probe[found] = i;
      candidates.build[found] = address_in(entry);
      found += may_match(i, entry);
    }
  };
  if (direct_) {
    look_up([slots, words = keys.data(), min = min_key_](
                size_t i) { return std::min(load<uint64_t>(words + 8 * i) - min, slots); },
            [](size_t, uint64_t entry) { return entry != 0; });
  } else {
    keys.hash();
    const uint64_t* hashes = keys.hashes();
    look_up([=](size_t i) { return slot_of(hashes[i], slots); },
            [=](size_t i, uint64_t entry) { return (~entry & tag_of(hashes[i])) == 0; });
  }
  candidates.size = found;
}

void JoinTable::step(const RowBatch& keys, JoinPairs& candidates, JoinPairs& matches,
                     bool first_only) const {
  const std::byte* first_key = keys.data();
  const size_t key_size = layout_.key.size();
  const size_t count = candidates.size;
  layout_.key.with_equality([&](auto equal) {
    size_t matched = matches.size;
    size_t remaining = 0;
    for (size_t c = 0; c < count; ++c) {
      if (c + prefetch_distance < count)
        __builtin_prefetch(candidates.build[c + prefetch_distance]);
      const uint32_t probe = candidates.probe[c];
      std::byte* row = candidates.build[c];
      const bool is_match = equal(row + JoinLayout::key_offset, first_key + probe * key_size);
      matches.probe[matched] = probe;
      matches.build[matched] = row;
      matched += is_match;
      std::byte* next = address_in(link(row).load(relaxed));
      candidates.probe[remaining] = probe;
      candidates.build[remaining] = next;
      remaining += (next != nullptr) & !(is_match & first_only);
    }
    matches.size = matched;
    candidates.size = remaining;
  });
}

}  // namespace graft
