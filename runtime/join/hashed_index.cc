// A directory of chains for any keys. A slot holds the first row of its chain and a 32-bit Bloom
// filter of the chain's keys, so most probes that fail never touch a row.

#include <algorithm>
#include <atomic>
#include <bit>

#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/join/join_index.h"
#include "graft/runtime/rows/row_pages.h"
#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

constexpr uint64_t row_mask = UINT32_MAX;

uint64_t tag_of(uint64_t hash) {
  constexpr uint64_t lowest = row_mask + 1;
  return lowest << (hash & 31) | lowest << (hash >> 5 & 31);
}

class HashedIndex final : public JoinIndex {
 public:
  HashedIndex(const BuildRows& rows, const JoinKeys& keys, bool first_only, Execution& execution)
      : format_(keys.format),
        first_only_(first_only),
        last_slot_(std::bit_ceil(rows.size() + rows.size() / 2 + 1) - 1),
        directory_(filled_array<uint64_t>(last_slot_ + 1, end_of_chain, execution)),
        entry_size_(format_.size() + sizeof(uint32_t)),
        entries_(allocate<std::byte>(rows.size() * entry_size_)) {
    PerWorker<Builder> builders(execution);
    rows.for_each_piece(execution, [&](Task& task, const BuildRows::Piece& piece) {
      insert(piece, keys.strict, builders.of(task, format_));
    });
    for (const Builder* builder : builders.all()) nested_keys_.adopt(builder->nested_keys);
  }

  void start(std::span<const Column> keys, Selection rows, RowBatch& scratch,
             JoinPairs& candidates) const override {
    scratch.write(keys, rows);
    scratch.hash();
    const uint64_t* hashes = scratch.hashes();
    const uint64_t* directory = directory_.get();
    size_t found = 0;
    for (uint32_t i = 0; i < rows.size; ++i) {
      if (i + prefetch_distance < rows.size) {
        __builtin_prefetch(&directory[slot_of(hashes[i + prefetch_distance])]);
      }
      const uint64_t slot = directory[slot_of(hashes[i])];
      candidates.probe[found] = i;
      candidates.build[found] = static_cast<uint32_t>(slot);
      found += (~slot & tag_of(hashes[i])) == 0;
    }
    candidates.size = found;
  }

  void step(const RowBatch& scratch, JoinPairs& candidates, JoinPairs& matches) const override {
    const std::byte* probe_keys = scratch.data();
    const std::byte* entries = entries_.get();
    const size_t key_size = format_.size();
    const size_t entry_size = entry_size_;
    const size_t count = candidates.size;
    const bool first_only = first_only_;
    format_.with_equality([&](auto equal) {
      size_t matched = matches.size;
      size_t remaining = 0;
      for (size_t c = 0; c < count; ++c) {
        if (c + prefetch_distance < count) {
          __builtin_prefetch(entries + candidates.build[c + prefetch_distance] * entry_size);
        }
        const uint32_t probe = candidates.probe[c];
        const uint32_t row = candidates.build[c];
        const std::byte* entry = entries + row * entry_size;
        const bool is_match = equal(entry, probe_keys + probe * key_size);
        matches.probe[matched] = probe;
        matches.build[matched] = row;
        matched += is_match;
        const auto next = load<uint32_t>(entry + key_size);
        candidates.probe[remaining] = probe;
        candidates.build[remaining] = next;
        remaining += (next != end_of_chain) & !(is_match & first_only);
      }
      matches.size = matched;
      candidates.size = remaining;
    });
  }

  bool has_pure_chains() const override { return false; }
  bool has_equal_keys(const RowBatch& scratch, uint32_t probe, uint32_t build) const override {
    return format_.equal(scratch[probe], entries_.get() + build * entry_size_);
  }

 private:
  struct Builder {
    explicit Builder(const RowFormat& format) : keys(format) {}
    RowBatch keys;
    Arena nested_keys;
  };

  size_t slot_of(uint64_t hash) const { return (hash >> 10) & last_slot_; }

  void insert(const BuildRows::Piece& piece, std::span<const uint32_t> strict, Builder& builder) {
    const std::vector<Column>& columns = piece.batch.columns;
    RowBuffer present;
    Selection rows = Selection::all(piece.batch.size);
    for (const uint32_t key : strict) rows = without_nulls(*columns[key], rows, present.rows);
    if (rows.size == 0) return;
    builder.keys.write(columns, rows);
    builder.keys.hash();
    // The bytes of other strings are the BuildRows' to keep.
    const bool has_nested =
        std::ranges::any_of(columns, [](const Column& key) { return key->type.is_nested(); });

    const uint64_t* hashes = builder.keys.hashes();
    for (size_t i = 0; i < rows.size; ++i) {
      if (i + prefetch_distance < rows.size) {
        __builtin_prefetch(&directory_[slot_of(hashes[i + prefetch_distance])], 1);
      }
      const uint32_t row = piece.first_row + rows[i];
      std::byte* entry = entries_.get() + row * entry_size_;
      has_nested ? format_.keep(builder.keys[i], entry, builder.nested_keys)
                 : format_.copy(builder.keys[i], entry);
      const std::atomic_ref<uint64_t> slot(directory_[slot_of(hashes[i])]);
      uint64_t old = slot.load(std::memory_order_relaxed);
      while (!slot.compare_exchange_weak(old, (old & ~row_mask) | tag_of(hashes[i]) | row,
                                         std::memory_order_relaxed)) {
      }
      store(entry + format_.size(), static_cast<uint32_t>(old));
    }
  }

  const RowFormat& format_;
  bool first_only_;
  size_t last_slot_;
  std::shared_ptr<uint64_t[]> directory_;
  size_t entry_size_;
  std::shared_ptr<std::byte[]> entries_;  // by row: its key, and the next row of its chain
  StringHeap nested_keys_;
};

}  // namespace

std::unique_ptr<JoinIndex> hashed_index(const BuildRows& rows, const JoinKeys& keys,
                                        bool first_only, Execution& execution) {
  return std::make_unique<HashedIndex>(rows, keys, first_only, execution);
}

}  // namespace graft
