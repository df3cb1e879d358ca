#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "graft/runtime/aggregate/direct_groups.h"
#include "graft/runtime/aggregate/group_table.h"
#include "graft/runtime/aggregate/integer_groups.h"

namespace graft {

// One worker's groups, in whichever structure suits the keys so far. A single integer key starts in
// `sorted`, and once that fails goes to `dense` while its range allows. All else is in `table`.
class WorkerGroups {
 public:
  WorkerGroups(const GroupLayout& layout, const Updater& updater);

  // The group of each of the rows, good until the next call.
  std::byte* const* find(const Task& task, std::span<const Column> keys, Selection rows);

  // These bring a worker's groups together in fewer structures.
  void leave_sorted();
  void leave_table_if_dense();
  void leave_dense();

  SortedGroups sorted;
  DenseGroups dense;
  std::unique_ptr<GroupTable> table;  // null until it has a group
  Arena arena;                        // for the states

 private:
  void find_unsorted(std::span<const Column> keys, Selection rows);
  void take_in(std::span<const Column> keys, Groups from);
  size_t dense_limit() const;

  const GroupLayout& layout_;
  const Updater& updater_;
  bool may_be_sorted_;
  bool may_be_dense_;
  double rows_seen_ = 0;
  double rows_expected_ = 0;
  std::unique_ptr<DirectGroups> direct_;
  std::byte* groups_[batch_capacity];
};

}  // namespace graft
