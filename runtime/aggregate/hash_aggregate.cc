#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/aggregates.h"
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

// Over an Expand whose projections share no group, as for grouping sets and several DISTINCT calls.
// Each has groups of its own, by just the keys that are not constant in it. A batch comes whole
// from one projection, and the key `marker` says which.
struct ExpandedAggregate {
  GroupedAggregate whole;
  std::vector<Exprs> key_values;  // for each key, in each projection
  size_t marker;

  // Takes `whole` if it applies.
  static std::optional<ExpandedAggregate> of(GroupedAggregate& whole, const Exprs& keys,
                                             const ExpandExecNode& expand) {
    if (expand.projections.size() > max_separate_sets) return std::nullopt;
    std::vector<Exprs> values;
    for (const Expr& key : keys) {
      const Expr read = without_alias(key);
      if (!read.is(Attribute)) return std::nullopt;
      values.push_back(values_of(expand.output, expand.projections, read.as(Attribute)->id));
    }
    const auto marker =
        static_cast<size_t>(std::ranges::find_if(values, tells_sets_apart) - values.begin());
    if (marker == values.size()) return std::nullopt;
    return ExpandedAggregate{std::move(whole), std::move(values), marker};
  }

  // At least one.
  std::vector<size_t> keys_in(size_t set) const {
    std::vector<size_t> varying;
    for (size_t k = 0; k < key_values.size(); ++k) {
      if (!key_values[k][set].is(Literal)) varying.push_back(k);
    }
    return varying.empty() ? std::vector{marker} : varying;
  }

  void operator()(Sink sink) const {
    struct Set {
      std::vector<size_t> keys;
      std::unique_ptr<Grouping> grouping{};
    };
    std::vector<Set> sets;
    absl::flat_hash_map<int64_t, size_t> set_of_mark;
    for (const Expr& mark : key_values[marker]) {
      const size_t index = set_of_mark[mark.as(Literal)->value.integer()] = sets.size();
      Set& set = sets.emplace_back(keys_in(index));
      Schema schema;
      for (const size_t k : set.keys) {
        schema.push_back({{}, whole.schema[k].type, nullable(key_values[k][index])});
      }
      set.grouping = std::make_unique<Grouping>(whole.execution, schema, whole.updater);
    }

    whole.input([&](Task& task, const Batch& batch, Selection rows) {
      const auto [keys, selection] = whole.keys_of(task, batch, rows);
      const Set& set = sets[set_of_mark.at(value_at(keys.columns[marker], selection[0]).integer())];
      std::vector<Column> columns;
      for (const size_t k : set.keys) columns.push_back(keys.columns[k]);
      WorkerGroups& local = set.grouping->of(task);
      whole.updater(task, batch, rows, local.find(task, columns, selection), local.arena);
    });
    for (size_t index = 0; index < sets.size(); ++index) {
      sets[index].grouping->finish([&](Task& task, std::span<const Column> varying, Groups groups) {
        std::vector<Column> keys;
        auto next = varying.begin();
        for (const Exprs& values : key_values) {
          const auto* constant = values[index].as(Literal);
          keys.push_back(constant ? repeat(constant->value, groups.size()) : *next++);
        }
        sink(task, with_results(keys, whole.updater, groups), Selection::all(groups.size()));
      });
      sets[index].grouping.reset();
    }
  }
};

}  // namespace

// RunHashAggregate: groups rows in hash tables, and updates each group's aggregates.
GRAFT_RULE_TO(RunHashAggregate, Operator, .mandatory = true) {
  GRAFT_CASE((keys, aggregates, child), HashAggregateExec(keys, aggregates, child)) {
    auto& execution = context.get<Execution>();
    const auto groups = keys.empty() ? Updater::Groups::one : Updater::Groups::many;
    const Updater updater(aggregates, groups, output_of(child), context);
    if (keys.empty()) return GlobalAggregate{execution, updater, execution.prepare(child)};
    GroupedAggregate grouped{execution, Projection(keys, output_of(child), context),
                             to_schema(to_attributes(keys)), updater, execution.prepare(child)};
    const auto* expand = child.as(ExpandExec);
    if (auto separate = expand ? ExpandedAggregate::of(grouped, keys, *expand) : std::nullopt)
      return *std::move(separate);
    return grouped;
  };
}

}  // namespace graft
