#pragma once

// One worker's groups where the one key is an integer, and needs no hash table.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/aggregate/states.h"

namespace graft {

// The column's own, or else those of the rows that are not NULL; {0, 0} if all are.
Bounds bounds_of(const ColumnData& column, Selection rows);

// Collects groups with their keys, and hands them on in full batches.
class IntegerBatcher {
 public:
  IntegerBatcher(DataType type, TakeGroups take) : type_(type), take_(take) {}

  // At most a batch of them.
  void add(std::span<const int64_t> keys, Groups groups);
  void add_null(std::byte* group);
  void flush();

 private:
  DataType type_;
  TakeGroups take_;
  std::vector<int64_t> keys_;
  std::vector<std::byte*> groups_;
};

// For keys that arrive in ascending order: a new key is the next group.
class SortedGroups {
 public:
  // The groups that one batch added.
  struct Run {
    std::span<const int64_t> keys;
    std::byte* states;
    Owner memory;
  };

  explicit SortedGroups(size_t states_size) : states_size_(states_size) {}

  // Sets groups[i] to the group of rows[i]. False, with no change, if a key descends or is NULL.
  bool find(const ColumnData& key, Selection rows, std::byte** groups);

  std::vector<Run>& runs() { return runs_; }
  static void give(const Run& run, size_t states_size, IntegerBatcher& out);

 private:
  size_t states_size_;
  std::vector<Run> runs_;
  std::vector<int64_t> keys_;
};

// For keys in a narrow range: the key is the position of its states in an array.
class DenseGroups {
 public:
  // The array starts and ends at multiples of this, so that workers' arrays merge piece by piece.
  static constexpr size_t piece_size = 512;

  explicit DenseGroups(size_t states_size) : states_size_(states_size) {}

  // As SortedGroups::find. False if the array would need more than `limit` positions. Earlier
  // groups may move.
  bool find(const ColumnData& key, Selection rows, size_t limit, std::byte** groups);

  size_t size() const { return size_; }
  // Pieces are known by their first key.
  void list_pieces(std::vector<int64_t>& pieces) const;
  // Merges what the arrays have of one piece, or for NULL, and gives those groups.
  static void give_piece(std::span<DenseGroups* const> arrays, int64_t piece,
                         const Updater& updater, Arena& arena, IntegerBatcher& out);
  static void give_null(std::span<DenseGroups* const> arrays, const Updater& updater, Arena& arena,
                        IntegerBatcher& out);

 private:
  bool cover(Bounds bounds, size_t limit);
  size_t position_of(int64_t key) const {
    return static_cast<uint64_t>(key) - static_cast<uint64_t>(min_);
  }
  std::byte* group_at(size_t position) const { return states_.get() + position * states_size_; }

  size_t states_size_;
  int64_t min_ = 0;
  size_t size_ = 0;  // the position after these is for NULL
  std::shared_ptr<std::byte[]> states_;
  std::shared_ptr<uint8_t[]> used_;
  Int128 refused_ = 0;  // positions that were too many, so that a smaller limit need not look
};

}  // namespace graft
