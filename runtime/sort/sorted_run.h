#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/runtime/rows/key_encoding.h"
#include "graft/runtime/rows/row_format.h"
#include "graft/runtime/rows/row_pages.h"

namespace graft {

// What is sorted in place of a row. Most comparisons end without a look at the row.
struct SortEntry {
  // A row starts with its encoded key; its columns follow.
  static constexpr size_t payload_offset = sizeof(StringRef);

  uint64_t prefix[2];        // the key's first 16 bytes, as numbers
  uint64_t position : 63;    // in the input: ties keep their order, whatever the threads did
  uint64_t key_goes_on : 1;  // past the prefix
  std::byte* row;

  bool ties_with(const SortEntry& other) const {
    return prefix[0] == other.prefix[0] && prefix[1] == other.prefix[1] &&
           (!key_goes_on || load<StringRef>(row) == load<StringRef>(other.row));
  }

  friend bool operator<(const SortEntry& a, const SortEntry& b) {
    if (a.prefix[0] != b.prefix[0]) return a.prefix[0] < b.prefix[0];
    if (a.prefix[1] != b.prefix[1]) return a.prefix[1] < b.prefix[1];
    if (a.key_goes_on) {
      const auto order = load<StringRef>(a.row) <=> load<StringRef>(b.row);
      if (order != 0) return order < 0;
    }
    return a.position < b.position;
  }
};

struct SortSpec {
  std::vector<KeyOptions> keys;
  RowFormat payload;
  std::optional<uint64_t> limit;
};

// One worker's share of a sort. Under a limit, it holds little more than that many rows.
class SortedRun {
 public:
  explicit SortedRun(const SortSpec& spec);

  // Row key_rows[i] of `keys` is the key of row rows[i] of `batch`.
  void add(uint64_t morsel, const Batch& keys, Selection key_rows, const Batch& batch,
           Selection rows);
  void sort();

  std::span<const SortEntry> entries() const { return {entries_.get(), size_}; }
  const Arena& strings() const { return strings_; }

 private:
  void reserve(size_t count);
  void drop_rows_past_limit();

  const SortSpec& spec_;
  RowPages rows_;
  Arena strings_;
  std::shared_ptr<SortEntry[]> entries_;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::optional<SortEntry> last_wanted_;
  uint64_t next_position_ = 0;

  std::string key_;
  std::vector<uint32_t> accepted_;
  RowBatch payload_;
};

}  // namespace graft
