#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/per_worker.h"
#include "graft/runtime/rows/row_format.h"
#include "graft/runtime/rows/row_pages.h"

namespace graft {

// A build row is a link to the next row of its chain, then its key, then its payload.
struct JoinLayout {
  static constexpr size_t key_offset = 8;

  RowFormat key;
  std::vector<uint32_t> strict_keys;  // those in which a NULL matches nothing
  RowFormat payload;

  size_t payload_offset() const { return key_offset + key.size(); }
  size_t row_size() const { return payload_offset() + payload.size(); }
};

// Pairs of a probe row, by its position among the probed, and a build row.
struct JoinPairs {
  size_t size = 0;
  uint32_t probe[batch_capacity];
  std::byte* build[batch_capacity];
};

// The build side of a join: rows in radix-partitioned pages, and a directory of their chains.
//
// A directory slot holds the address of a chain and a 16-bit Bloom filter of its keys, so most
// probes that fail never touch a row. Keys of one word in a narrow range are not hashed: they are
// positions in the directory. Probes go a batch at a time, one link of every chain in each step, so
// that their cache misses overlap.
class JoinTable {
 public:
  JoinTable(const JoinLayout& layout, const Execution& execution);
  ~JoinTable();

  // `columns` are the keys and then the payload.
  void add(const Task& task, std::span<const Column> columns, Selection rows);
  void finish(Execution& execution);

  size_t size() const { return size_; }
  bool has_null_keys() const { return has_null_keys_; }
  // All the rows, in parts.
  const std::vector<const RowPages*>& parts() const { return parts_; }
  Column read(size_t payload_field, std::span<std::byte* const> rows) const {
    return layout_.payload.read(payload_field, {rows, layout_.payload_offset()}, strings_.owner());
  }

  // Pairs each key that may match with the first row of its chain.
  void start(RowBatch& keys, JoinPairs& candidates) const;
  // Appends the candidates whose keys are equal to `matches`, which has room for all, and moves
  // each candidate along its chain. With `first_only`, one that has matched is dropped instead.
  void step(const RowBatch& keys, JoinPairs& candidates, JoinPairs& matches, bool first_only) const;

  // A flag in each row, for the joins that must know which build rows had a match.
  static bool is_marked(std::byte* row) { return (link(row).load(relaxed) & mark_bit) != 0; }
  static void mark(std::byte* row) {
    const uint64_t word = link(row).load(relaxed);
    if ((word & mark_bit) == 0) link(row).store(word | mark_bit, relaxed);
  }

 private:
  struct Local;

  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr uint64_t mark_bit = uint64_t{1} << 63;
  static std::atomic_ref<uint64_t> link(std::byte* row) {
    return std::atomic_ref<uint64_t>(*reinterpret_cast<uint64_t*>(row));
  }

  void insert(const RowPages& rows);

  const JoinLayout& layout_;
  PerWorker<Local> locals_;
  std::vector<const RowPages*> parts_;
  StringHeap strings_;
  size_t size_ = 0;
  bool has_null_keys_ = false;

  bool direct_ = false;
  uint64_t min_key_ = 0;
  size_t slots_ = 0;
  std::shared_ptr<uint64_t[]> directory_;
};

}  // namespace graft
