#include "graft/runtime/aggregate/worker_groups.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "graft/runtime/rows/slots.h"

namespace graft {
namespace {

// An array of this size is allowed however few of its positions have a group.
constexpr double free_dense_bytes = 8 << 20;
// Beyond that it takes about the memory that a hash table would.
constexpr double positions_per_group = 2.5;

}  // namespace

WorkerGroups::WorkerGroups(const GroupLayout& layout, const Updater& updater)
    : sorted(layout.states_size),
      dense(layout.states_size),
      layout_(layout),
      updater_(updater),
      may_be_sorted_(layout.keys.size() == 1 && is_stored_as_int64_or_less(layout.keys[0].type)),
      may_be_dense_(may_be_sorted_) {}

std::byte* const* WorkerGroups::find(const Task& task, std::span<const Column> keys,
                                     Selection rows) {
  rows_seen_ += static_cast<double>(rows.size);
  rows_expected_ = rows_seen_ / (task.progress() + 1 / static_cast<double>(task.morsel_count()));
  if (may_be_sorted_ && sorted.find(*keys[0], rows, groups_)) return groups_;
  leave_sorted();
  find_unsorted(keys, rows);
  return groups_;
}

void WorkerGroups::find_unsorted(std::span<const Column> keys, Selection rows) {
  if (may_be_dense_ && dense.find(*keys[0], rows, dense_limit(), groups_)) return;
  if (!table) {
    table = std::make_unique<GroupTable>(layout_);
    direct_ = std::make_unique_for_overwrite<DirectGroups>();
  }
  direct_->find(keys, rows, *table, groups_);
}

// The rows must pay for clearing the array, and only a sample of the keys tells how full it will
// be.
size_t WorkerGroups::dense_limit() const {
  const double affordable = std::min(positions_per_group * rows_expected_, 64 * rows_seen_);
  const double filled = std::max(free_dense_bytes / static_cast<double>(layout_.states_size + 1),
                                 table ? positions_per_group * table->expected_groups() : 0);
  return 2 * DenseGroups::piece_size + static_cast<size_t>(std::min(affordable, filled));
}

void WorkerGroups::take_in(std::span<const Column> keys, Groups from) {
  find_unsorted(keys, Selection::all(from.size()));
  merge_states(updater_, {groups_, from.size()}, from, arena);
}

void WorkerGroups::leave_sorted() {
  if (!std::exchange(may_be_sorted_, false)) return;
  const auto take = std::bind_front(&WorkerGroups::take_in, this);
  IntegerBatcher out(layout_.keys[0].type, take);
  for (SortedGroups::Run& run : sorted.runs()) {
    SortedGroups::give(run, layout_.states_size, out);
    out.flush();
    run = {};
  }
  sorted.runs().clear();
}

void WorkerGroups::leave_table_if_dense() {
  if (!table || table->size() > dense.size()) return;
  const std::unique_ptr<GroupTable> old = std::move(table);
  for (size_t p = 0; p < GroupTable::partition_count; ++p) {
    std::vector<std::byte*> groups;
    old->partition(p).for_each([&](std::byte* group) { groups.push_back(group); });
    layout_.give(groups, nullptr, std::bind_front(&WorkerGroups::take_in, this));
  }
}

void WorkerGroups::leave_dense() {
  may_be_dense_ = false;
  if (dense.size() == 0) return;
  const auto take = std::bind_front(&WorkerGroups::take_in, this);
  IntegerBatcher out(layout_.keys[0].type, take);
  DenseGroups* const array = &dense;
  std::vector<int64_t> pieces;
  dense.list_pieces(pieces);
  for (const int64_t piece : pieces)
    DenseGroups::give_piece({&array, 1}, piece, updater_, arena, out);
  DenseGroups::give_null({&array, 1}, updater_, arena, out);
  out.flush();
  dense = DenseGroups(layout_.states_size);
}

}  // namespace graft
