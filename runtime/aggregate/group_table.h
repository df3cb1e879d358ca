#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graft/runtime/aggregate/group_index.h"
#include "graft/runtime/rows/row_pages.h"

namespace graft {

// One worker's groups, radix-partitioned by hash. It aggregates what it cheaply can: when keys
// seldom come up again, it forgets the groups that it has and starts new ones, for the merge to
// unite.
class GroupTable {
 public:
  static constexpr int partition_bits = 6;
  static constexpr size_t partition_count = size_t{1} << partition_bits;

  explicit GroupTable(const GroupLayout& layout);

  // Sets groups[i] to a group for the key in rows[i]. Groups never move.
  void find(std::span<const Column> keys, Selection rows, std::byte** groups);

  RowPages& partition(size_t index) { return partitions_[index]; }
  // Whether no key has two groups.
  bool distinct() const { return !forgot_; }
  size_t size() const { return size_; }
  // How many keys there would be in the end, if the rows so far were a random sample.
  double expected_groups() const;
  const Arena& strings() const { return strings_; }
  // Frees memory, once no more groups are to be found.
  void drop_index() { index_ = GroupIndex(1); }

 private:
  size_t find_runs(auto equal);
  void look_up(size_t runs, auto equal, std::byte** groups);
  void look_up_block(std::span<const uint32_t> rows, auto equal, std::byte** groups);
  void sample(uint64_t hash);
  bool keys_come_back() const { return made_again_ > sampled_.size(); }
  void make_room(size_t new_groups);
  std::byte* add_group(size_t row);

  const GroupLayout& layout_;
  std::vector<RowPages> partitions_;
  Arena strings_;
  size_t size_ = 0;
  GroupIndex index_;
  size_t indexed_ = 0;
  size_t lookups_ = 0;  // since the index was last empty
  bool forgot_ = false;
  size_t to_add_unseen_ = 0;  // rows that become groups without a look at the index
  size_t batches_without_runs_ = 0;
  // The hashes of a few of the groups, which show keys that come again only after being forgotten.
  absl::flat_hash_set<uint64_t> sampled_;
  size_t made_again_ = 0;

  std::vector<std::byte> no_group_;  // zeros, to compare with where the index has nothing
  RowBatch keys_;
  std::vector<uint64_t> word_hashes_;
  const uint64_t* hashes_ = nullptr;
  std::vector<uint32_t> run_starts_;
};

}  // namespace graft
