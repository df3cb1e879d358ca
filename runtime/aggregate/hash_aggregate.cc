// Each worker aggregates into groups of its own. Then each partition's groups are merged, and
// passed on, as a morsel.

#include <algorithm>
#include <cstring>

#include "graft/algebra/algebra.h"
#include "graft/runtime/aggregate/direct_groups.h"
#include "graft/runtime/aggregate/group_table.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"

namespace graft {
namespace {

using Groups = std::vector<std::byte*>;

void merge_states(const Updater& updater, std::span<std::byte* const> into,
                  std::span<std::byte* const> from, Arena& arena) {
  for (const auto& [accumulator, offset] : updater.slots()) {
    accumulator->merge({into, offset}, {from, offset}, arena);
  }
}

void append_results(const Updater& updater, std::span<std::byte* const> groups, Batch& batch) {
  for (const auto& [accumulator, offset] : updater.slots()) {
    batch.columns.push_back(accumulator->finish({groups, offset}));
  }
}

// An aggregate with no keys.
struct GlobalAggregate {
  Execution& execution;
  Updater updater;
  Operator input;

  struct Group {
    explicit Group(size_t size) : states(reinterpret_cast<std::byte*>(arena.allocate(size + 1))) {
      std::memset(states, 0, size);
    }
    Arena arena;
    std::byte* states;
  };

  void operator()(Sink sink) const {
    PerWorker<Group> locals(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      Group& local = locals.of(task, updater.states_size());
      updater(task, batch, rows, &local.states, local.arena);
    });
    execution.for_each_morsel(1, [&](Task& task, size_t) {
      Group total(updater.states_size());
      for (const Group* local : locals.all()) {
        merge_states(updater, {&total.states, 1}, {&local->states, 1}, total.arena);
      }
      Batch result{{}, 1};
      append_results(updater, {&total.states, 1}, result);
      sink(task, result, Selection::all(1));
    });
  }
};

struct GroupedAggregate {
  Execution& execution;
  Projection keys_of;
  Updater updater;
  GroupLayout layout;
  Operator input;

  struct Local {
    explicit Local(const GroupLayout& layout) : table(layout) {}
    GroupTable table;
    DirectGroups direct;
    std::byte* groups[batch_capacity];
  };

  void operator()(Sink sink) const {
    PerWorker<Local> per_worker(execution);
    input([&](Task& task, const Batch& batch, Selection rows) {
      Local& local = per_worker.of(task, layout);
      const Rows keys = keys_of(task, batch, rows);
      local.direct.find(keys.batch.columns, keys.selection, local.table, local.groups);
      updater(task, batch, rows, local.groups, local.table.arena());
    });

    const std::vector<Local*> locals = per_worker.all();
    if (locals.empty()) return;
    StringHeap strings;
    size_t total = 0;
    for (Local* local : locals) {
      strings.adopt(local->table.arena());
      for (size_t p = 0; p < GroupTable::partition_count; ++p) {
        total += local->table.partition(p).size();
      }
    }
    // Few groups make few morsels, of several partitions each, so that batches stay full.
    const size_t morsels =
        std::clamp<size_t>(total / batch_capacity, 1, GroupTable::partition_count);
    execution.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
      std::vector<RowPages> pages;
      for (size_t p = morsel; p < GroupTable::partition_count; p += morsels) {
        for (Local* local : locals) pages.push_back(std::move(local->table.partition(p)));
      }
      Groups groups;
      for (const RowPages& part : pages) {
        part.for_each([&](std::byte* group) { groups.push_back(group); });
      }
      Arena arena;
      if (locals.size() > 1 || !locals[0]->table.distinct()) unite_equal_keys(groups, arena);
      emit(task, groups, strings.owner(), sink);
    });
  }

  // Leaves the first group of each key, with the others merged into it.
  void unite_equal_keys(Groups& groups, Arena& arena) const {
    const GroupIndex index(groups.size());
    const size_t key_offset = layout.key_offset();
    Groups into;
    Groups from;
    size_t kept = 0;
    layout.key.with_equality([&](auto equal) {
      for (std::byte* group : groups) {
        std::byte* first = index.find_or_add(
            load<uint64_t>(group + layout.hash_offset()),
            [&](const std::byte* other) { return equal(other + key_offset, group + key_offset); },
            [group] { return group; });
        if (first == group) {
          groups[kept++] = group;
        } else {
          into.push_back(first);
          from.push_back(group);
        }
      }
    });
    groups.resize(kept);
    merge_states(updater, into, from, arena);
  }

  void emit(Task& task, std::span<std::byte* const> rest, const Owner& strings, Sink sink) const {
    while (!rest.empty() && task.wants_more()) {
      const auto groups = rest.first(std::min(rest.size(), batch_capacity));
      Batch batch{{}, groups.size()};
      for (size_t k = 0; k < layout.key.field_count(); ++k) {
        batch.columns.push_back(layout.key.read(k, {groups, layout.key_offset()}, strings));
      }
      append_results(updater, groups, batch);
      sink(task, batch, Selection::all(batch.size));
      rest = rest.subspan(groups.size());
    }
  }
};

}  // namespace

GRAFT_RULE_TO(RunHashAggregate, Operator, .mandatory = true) {
  GRAFT_CASE((keys, aggregates, child), HashAggregateExec(keys, aggregates, child)) {
    auto& execution = context.get<Execution>();
    const auto groups = keys.empty() ? Updater::Groups::one : Updater::Groups::many;
    const Updater updater(aggregates, groups, output_of(child), context);
    if (keys.empty()) return GlobalAggregate{execution, updater, execution.prepare(child)};
    const RowFormat key(to_schema(to_attributes(keys)), RowFormat::Use::group_key);
    return GroupedAggregate{execution,
                            Projection(keys, output_of(child), context),
                            updater,
                            {updater.states_size(), key},
                            execution.prepare(child)};
  };
}

}  // namespace graft
