// The group-join (Moerkotte and Neumann, 2011). Each row of a join's build side is a group, and
// carries its number through the join's hash table in place of the grouping keys. The number then
// leads straight to the states. Each worker has its own, so that updates need no locks.

#include "graft/runtime/aggregate/group_join.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <numeric>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/runtime/aggregate/integer_groups.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"
#include "graft/runtime/rows/slots.h"

namespace graft {

class NumberedGroups {
 public:
  struct Part {
    size_t first;
    Batch keys;
  };

  // Gives the number of the first.
  size_t add(Batch keys) {
    const std::scoped_lock lock(mutex_);
    const size_t first = parts.empty() ? 0 : parts.back().first + parts.back().keys.size;
    parts.push_back({first, std::move(keys)});
    return first;
  }

  std::vector<Part> parts;

 private:
  std::mutex mutex_;
};

namespace {

// One worker's states by number, in pages that it makes when it first meets one of their groups.
class NumberedStates {
 public:
  explicit NumberedStates(size_t states_size) : states_size_(states_size) {}

  std::byte* const* find(const ColumnData& numbers, Selection rows) {
    const size_t last = static_cast<size_t>(bounds_of(numbers, rows).max) / page_size;
    pages_.resize(std::max(pages_.size(), last + 1));
    with_slot_reader<int64_t>(numbers, [&](auto number_at) {
      for_each_row(rows, [&, pages = pages_.data(), stride = states_size_](size_t i, size_t row) {
        const auto number = static_cast<size_t>(number_at(row));
        std::byte*& page = pages[number / page_size];
        if (!page) [[unlikely]] {
          page = new_page();
        }
        page[number % page_size] = std::byte{1};
        groups_[i] = page + page_size + number % page_size * stride;
      });
    });
    return groups_;
  }

  // Null unless some row was in that group.
  std::byte* group(size_t number) const {
    std::byte* page = number / page_size < pages_.size() ? pages_[number / page_size] : nullptr;
    if (!page || page[number % page_size] == std::byte{0}) return nullptr;
    return page + page_size + number % page_size * states_size_;
  }

  Arena arena;

 private:
  // A page has a flag for each group, and then their states.
  static constexpr size_t page_size = 256;

  [[gnu::noinline]] std::byte* new_page() {
    const size_t bytes = page_size * (1 + states_size_);
    return static_cast<std::byte*>(std::memset(arena.allocate(bytes), 0, bytes));
  }

  size_t states_size_;
  std::vector<std::byte*> pages_;
  std::byte* groups_[batch_capacity];
};

struct GroupJoin {
  Execution& execution;
  std::shared_ptr<NumberedGroups> numbered;
  Projection number_of;
  Updater updater;
  Operator input;

  void operator()(Sink sink) const {
    PerWorker<NumberedStates> per_worker(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      NumberedStates& local = per_worker.of(task, updater.states_size());
      const Rows numbers = number_of(task, batch, rows);
      updater(task, batch, rows, local.find(*numbers.batch.columns[0], numbers.selection),
              local.arena);
    });
    const std::vector<NumberedStates*> workers = per_worker.all();
    std::vector<NumberedGroups::Part> parts = std::move(numbered->parts);
    execution.for_each_morsel(parts.size(), [&](Task& task, size_t i) {
      give(task, std::exchange(parts[i], {}), workers, sink);
    });
  }

  // Those of a part's groups that have a row.
  void give(Task& task, const NumberedGroups::Part& part,
            const std::vector<NumberedStates*>& workers, Sink sink) const {
    std::vector<uint32_t> rows;
    std::vector<std::byte*> groups;
    std::vector<std::byte*> into;
    std::vector<std::byte*> from;
    for (uint32_t row = 0; row < part.keys.size; ++row) {
      for (const NumberedStates* worker : workers) {
        std::byte* group = worker->group(part.first + row);
        if (!group) continue;
        if (rows.empty() || rows.back() != row) {
          rows.push_back(row);
          groups.push_back(group);
        } else {
          into.push_back(groups.back());
          from.push_back(group);
        }
      }
    }
    if (rows.empty()) return;
    Arena arena;
    merge_states(updater, into, from, arena);
    const Batch keys = take(part.keys, {rows.data(), rows.size()});
    sink(task, with_results(keys.columns, updater, groups), Selection::all(rows.size()));
  }
};

Column numbers_from(size_t first, size_t count) {
  auto column = new_column(TypeId::bigint, count);
  auto* numbers = column->allocate_data<int64_t>(count);
  std::iota(numbers, numbers + count, first);
  column->bounds = {numbers[0], numbers[count - 1]};
  return column;
}

}  // namespace

// RunGroupJoin: joins and groups by the join's key with one hash table.
GRAFT_RULE_TO(RunGroupJoin, Operator, .mandatory = true) {
  GRAFT_CASE((number, aggregates, child),
             GroupJoinExec(_, number = Attribute.where(), aggregates, child)) {
    auto& execution = context.get<Execution>();
    const auto numbered = std::make_shared<NumberedGroups>();
    context.get<GroupJoins>()[number->id] = numbered;
    GroupJoin join{execution, numbered, Projection({number}, output_of(child), context),
                   Updater(aggregates, Updater::Groups::many, output_of(child), context),
                   execution.prepare(child)};
    if (context.get<GroupJoins>().contains(number->id)) {
      throw internal_error("A GroupJoinExec has no NumberGroupsExec below it.");
    }
    return join;
  };
  GRAFT_CASE((keys, mark, child), NumberGroupsExec(keys, mark = Attribute.where(), child)) {
    auto asked = context.get<GroupJoins>().extract(mark->id);
    if (!asked) throw internal_error("A NumberGroupsExec has no GroupJoinExec above it.");
    return [numbered = std::move(asked.mapped()),
            keys_of = Projection(keys, output_of(child), context),
            input = context.get<Execution>().prepare(child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        Batch chosen = take(batch, rows);
        const Selection all = Selection::all(rows.size);
        chosen.columns.push_back(
            numbers_from(numbered->add(keys_of(task, chosen, all).batch), rows.size));
        sink(task, chosen, all);
      });
    };
  };
}

}  // namespace graft
