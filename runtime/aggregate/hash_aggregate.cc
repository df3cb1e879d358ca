#include <cstring>

#include "graft/algebra/algebra.h"
#include "graft/runtime/aggregate/grouping.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"

namespace graft {
namespace {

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
      sink(task, with_results({}, updater, {&total.states, 1}), Selection::all(1));
    });
  }
};

struct GroupedAggregate {
  Execution& execution;
  Projection keys_of;
  Schema schema;
  Updater updater;
  Operator input;

  void operator()(Sink sink) const {
    Grouping grouping(execution, schema, updater);
    input([&](Task& task, const Batch& batch, Selection rows) {
      WorkerGroups& local = grouping.of(task);
      const Rows keys = keys_of(task, batch, rows);
      updater(task, batch, rows, local.find(task, keys.batch.columns, keys.selection), local.arena);
    });
    grouping.finish([&](Task& task, std::span<const Column> keys, Groups groups) {
      sink(task, with_results(keys, updater, groups), Selection::all(groups.size()));
    });
  }
};

}  // namespace

GRAFT_RULE_TO(RunHashAggregate, Operator, .mandatory = true) {
  GRAFT_CASE((keys, aggregates, child), HashAggregateExec(keys, aggregates, child)) {
    auto& execution = context.get<Execution>();
    const auto groups = keys.empty() ? Updater::Groups::one : Updater::Groups::many;
    const Updater updater(aggregates, groups, output_of(child), context);
    if (keys.empty()) return GlobalAggregate{execution, updater, execution.prepare(child)};
    return GroupedAggregate{execution, Projection(keys, output_of(child), context),
                            to_schema(to_attributes(keys)), updater, execution.prepare(child)};
  };
}

}  // namespace graft
