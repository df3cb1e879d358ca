// Grouping sets form a tree of levels. The input is the root's groups. As a level gives its groups,
// it merges their states into the levels that are computed from it.

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/aggregates.h"
#include "graft/runtime/aggregate/grouping.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"

namespace graft {
namespace {

// A bit for each of the root's keys.
using KeySet = uint64_t;

// Where a key's column is among those of a level.
size_t position_in(KeySet keys, size_t key) {
  return std::popcount(keys & ((KeySet{1} << key) - 1));
}

struct Level {
  KeySet keys;
  std::vector<Exprs> sets{};  // of Literals, and InputColumns of the root's keys
  std::vector<size_t> coarser{};
};

class RollUp {
 public:
  RollUp(const RollUpExecNode& node, const Attributes& keys, Context& context)
      : execution_(context.get<Execution>()),
        schema_(to_schema(keys)),
        keys_of_(to_exprs(keys), output_of(node.child), context),
        updater_(node.aggregates, Updater::Groups::many, output_of(node.child), context),
        input_(execution_.prepare(node.child)) {
    levels_.push_back({keys.empty() ? 0 : ~KeySet{0} >> (max_roll_up_keys - keys.size())});
    for (const Expr& set : node.sets) add_set(bind_columns(set.as(Tuple)->values, keys));
    std::ranges::stable_sort(levels_, std::greater(),
                             [](const Level& level) { return std::popcount(level.keys); });
    for (size_t i = 1; i < levels_.size(); ++i) {
      size_t finer = i - 1;
      while ((levels_[i].keys & ~levels_[finer].keys) != 0) --finer;
      levels_[finer].coarser.push_back(i);
    }
  }

  void operator()(Sink sink) const {
    PerWorker<Arena> arenas(execution_);
    run(levels_[0], sink, [&](Grouping::Give give) {
      input_([&](Task& task, const Batch& batch, Selection rows) {
        const size_t stride = updater_.states_size();
        const auto states = allocate<std::byte>(rows.size * stride);
        std::memset(states.get(), 0, rows.size * stride);
        std::vector<std::byte*> groups(rows.size);
        for (size_t i = 0; i < rows.size; ++i) groups[i] = states.get() + i * stride;
        updater_(task, batch, rows, groups.data(), arenas.of(task));
        const Rows keys = keys_of_(task, batch, rows);
        give(task, take(keys.batch, keys.selection).columns, groups);
      });
    });
  }

 private:
  void add_set(Exprs set) {
    KeySet keys = 0;
    for (const Expr& value : set) {
      if (const auto* key = value.as(InputColumn)) keys |= KeySet{1} << key->index;
    }
    const auto level = std::ranges::find(levels_, keys, &Level::keys);
    (level == levels_.end() ? levels_.emplace_back(keys) : *level).sets.push_back(std::move(set));
  }

  // The level with no keys is given a constant one.
  Schema schema_of(const Level& level) const {
    Schema keys;
    for (KeySet rest = level.keys; rest != 0; rest &= rest - 1) {
      keys.push_back(schema_[std::countr_zero(rest)]);
    }
    if (keys.empty()) keys.push_back({"all", TypeId::integer, false});
    return keys;
  }
  static std::vector<Column> keys_for(const Level& coarse, const Level& fine,
                                      std::span<const Column> columns, size_t rows) {
    std::vector<Column> keys;
    for (KeySet rest = coarse.keys; rest != 0; rest &= rest - 1) {
      keys.push_back(columns[position_in(fine.keys, std::countr_zero(rest))]);
    }
    if (keys.empty()) keys.push_back(repeat(Value(0), rows));
    return keys;
  }

  void run(const Level& level, Sink sink, absl::FunctionRef<void(Grouping::Give)> groups_of) const {
    std::vector<std::unique_ptr<Grouping>> coarser;
    for (const size_t index : level.coarser) {
      coarser.push_back(
          std::make_unique<Grouping>(execution_, schema_of(levels_[index]), updater_));
    }
    groups_of([&](Task& task, std::span<const Column> keys, Groups groups) {
      const size_t rows = groups.size();
      for (size_t i = 0; i < coarser.size(); ++i) {
        WorkerGroups& local = coarser[i]->of(task);
        const auto fewer = keys_for(levels_[level.coarser[i]], level, keys, rows);
        merge_states(updater_, {local.find(task, fewer, Selection::all(rows)), rows}, groups,
                     local.arena);
      }
      for (const Exprs& set : level.sets) {
        std::vector<Column> shown;
        for (const Expr& value : set) {
          const auto* key = value.as(InputColumn);
          shown.push_back(key ? keys[position_in(level.keys, key->index)]
                              : repeat(value.as(Literal)->value, rows));
        }
        sink(task, with_results(shown, updater_, groups), Selection::all(rows));
      }
    });
    for (size_t i = 0; i < coarser.size(); ++i) {
      run(levels_[level.coarser[i]], sink, [&](Grouping::Give give) { coarser[i]->finish(give); });
      coarser[i].reset();
    }
  }

  Execution& execution_;
  Schema schema_;
  Projection keys_of_;
  Updater updater_;
  Operator input_;
  std::vector<Level> levels_;  // by falling number of keys
};

}  // namespace

// RunRollUp: computes coarser grouping sets from the groups of finer ones.
GRAFT_RULE_TO(RunRollUp, Operator, .mandatory = true) {
  GRAFT_CASE((node), node = RollUpExec.where()) {
    const ColumnSet read = references(node->sets);
    Attributes keys = output_of(node->child);
    std::erase_if(keys, [&](const AttributeRef& column) { return !read.contains(column->id); });
    if (keys.size() > max_roll_up_keys) throw internal_error("A RollUpExec has too many keys.");
    return RollUp(*node, keys, context);
  };
}

}  // namespace graft
