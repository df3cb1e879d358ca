#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/aggregate/group_table.h"

namespace graft {

// Finds groups without hashing, while every key is a dictionary code or an integer in a narrow
// range: together they are a position in an array, which remembers what the GroupTable said.
class DirectGroups {
 public:
  // As GroupTable::find, which it asks whenever it does not know.
  void find(std::span<const Column> keys, Selection rows, GroupTable& table, std::byte** groups);

 private:
  // The values that one key may have: a dictionary's codes, or the integers from `min` on, and
  // after them perhaps NULL.
  struct Domain {
    Column dictionary;
    int64_t min = 0;
    uint64_t size = 0;
    bool has_null = false;

    uint64_t positions() const { return size + has_null; }
    bool holds(const ColumnData& column, Bounds bounds) const;
    Domain grown_for(const ColumnData& column, Bounds bounds) const;
  };

  bool cover(std::span<const Column> keys, Selection rows);
  void locate(std::span<const Column> keys, Selection rows);

  std::vector<Domain> domains_;
  std::shared_ptr<std::byte*[]> known_;
  // Clearing the array must not cost more than it saves: rows earn what it spends.
  uint64_t credit_ = 0;
  size_t batches_to_skip_ = 0;  // after keys that were far too wide

  uint32_t positions_[batch_capacity];
  uint32_t missed_[batch_capacity];
  uint32_t missed_rows_[batch_capacity];
  std::byte* found_[batch_capacity];
};

}  // namespace graft
