// Queries that are computed once, and recursive ones.

#include "graft/algebra/plans/common_tables.h"

#include <atomic>

#include "graft/algebra/data/stack_room.h"
#include "graft/algebra/expressions/seeds.h"
#include "graft/algebra/plans/kept_tables.h"
#include "graft/runtime/operators/kept_rows.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/ordered_batches.h"

namespace graft {
namespace {

using Batches = std::vector<Batch>;

// Joins runs of small batches: filters and joins would otherwise leave more of them at each level.
Batches compacted(Batches batches) {
  Batches result;
  for (size_t first = 0, end = 0; first < batches.size(); first = end) {
    Batch& joined = result.emplace_back(batches[first]);
    for (end = first + 1; end < batches.size(); ++end) {
      if (joined.size + batches[end].size > batch_capacity) break;
      joined.size += batches[end].size;
    }
    for (size_t i = 0; end - first > 1 && i < joined.columns.size(); ++i) {
      std::vector<Column> pieces;
      for (size_t at = first; at < end; ++at) pieces.push_back(std::move(batches[at].columns[i]));
      joined.columns[i] = concatenate(pieces);
    }
  }
  return result;
}

Batches collected(const Operator& input, Execution& execution) {
  OrderedBatches batches(execution);
  input([&](Task& task, const Batch& batch, Selection rows) { batches.add(task, batch, rows); });
  return compacted(batches.finish());
}

void give(const Batches& batches, Execution& execution, Sink sink) {
  execution.for_each_morsel(batches.size(), [&](Task& task, size_t i) {
    sink(task, batches[i], Selection::all(batches[i].size));
  });
}

std::vector<DataType> types_of(const Attributes& columns) {
  std::vector<DataType> types;
  for (const AttributeRef& column : columns) types.push_back(column->type);
  return types;
}

// The first plan that is given for an id computes its rows.
KeptRows::Table& kept_table(uint32_t id, const Physical& plan, Context& context) {
  const std::vector<DataType> types = types_of(output_of(plan));
  const auto [entry, is_first] = context.get<KeptRows>().shared.try_emplace(id, types, nullptr);
  KeptRows::Table& table = entry->second;
  if (table.types != types) throw internal_error("Two uses of a shared query differ in types.");
  if (is_first) table.compute = context.get<Execution>().prepare(plan);
  return table;
}

Operator reader_of(KeptRows::Table& table, Context& context) {
  return [&table, &execution = context.get<Execution>()](Sink sink) {
    // One table may read another, and so on.
    const auto compute = [&] { return collected(std::exchange(table.compute, {}), execution); };
    if (table.compute) table.batches = with_stack_room(compute);
    give(table.batches, execution, sink);
  };
}

// Notes that a LIMIT further on has had enough, which is what ends an endless recursion.
class WatchedTask final : public Task {
 public:
  WatchedTask(Task& task, std::atomic<bool>& stopped) : task_(task), stopped_(stopped) {}

  size_t worker() const override { return task_.worker(); }
  uint64_t morsel() const override { return task_.morsel(); }
  double progress() const override { return task_.progress(); }
  size_t morsel_count() const override { return task_.morsel_count(); }
  bool wants_more() override { return task_.wants_more(); }
  void at_end(std::function<void(Task&)> step) override { task_.at_end(std::move(step)); }
  void stop_after_this() override {
    stopped_ = true;
    task_.stop_after_this();
  }
  void stop_now() override {
    stopped_ = true;
    task_.stop_now();
  }

 private:
  Task& task_;
  std::atomic<bool>& stopped_;
};

bool has_seed(const CallNode& call) {
  const auto position = seed_position(call);
  const auto* last =
      position && *position < call.arguments.size() ? call.arguments.back().as(Literal) : nullptr;
  return last && last->value.type().is_integral() && !last->value.is_null();
}

// As in Spark, each level adds one to the seeds. With the same, it would draw the same again.
Physical with_seeds_shifted(const Physical& step, uint64_t shift) {
  return step.transform(GRAFT_CASES {
    GRAFT_CASE((call), call = Call.where(), when(!deterministic(call) && has_seed(*call))) {
      Exprs arguments = call->arguments;
      if (!std::ranges::all_of(arguments, [](const Expr& e) { return deterministic(e); }))
        return {};
      const uint64_t seed = arguments.back().as(Literal)->value.integer();
      arguments.back() = Literal(static_cast<int64_t>(seed + shift));
      return Call(call->function, std::move(arguments));
    };
  });
}

struct Recurse {
  Ref<RecursionExecKind> node;
  Execution& execution;
  KeptRows& kept;
  Operator anchor;
  Operator first_step;

  void operator()(Sink sink) const {
    std::atomic<bool> stopped = false;
    std::atomic<uint64_t> rows = 0;
    Batches level = level_of(anchor, rows);
    for (uint64_t depth = 1; !level.empty(); ++depth) {
      check_depth(depth);
      give(level, execution, [&](Task& task, const Batch& batch, Selection selection) {
        WatchedTask watched(task, stopped);
        sink(watched, batch, selection);
      });
      if (stopped) break;
      kept.levels[node->id] = std::move(level);
      // An operator runs only once.
      level = level_of(
          depth == 1 ? first_step : execution.prepare(with_seeds_shifted(node->step, depth - 1)),
          rows);
    }
    kept.levels.erase(node->id);
  }

  // Counts rows as they come, since one level alone may be far past the limit.
  Batches level_of(const Operator& input, std::atomic<uint64_t>& rows) const {
    const auto counted = [&](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection selection) {
        check_rows(rows += selection.size);
        sink(task, batch, selection);
      });
    };
    return collected(counted, execution);
  }

  void check_depth(uint64_t depth) const {
    if (!node->max_levels || depth <= *node->max_levels) return;
    throw Error("RECURSION_LEVEL_LIMIT_EXCEEDED",
                fmt::format("The recursion has not ended after {} levels. If it should go on, give "
                            "it a MAX RECURSION LEVEL, or set spark.sql.cteRecursionLevelLimit.",
                            *node->max_levels),
                node.origin());
  }

  void check_rows(uint64_t rows) const {
    if (!node->max_rows || rows < *node->max_rows) return;
    throw Error(
        "RECURSION_ROW_LIMIT_EXCEEDED",
        fmt::format("The recursion has not ended after {} rows. If it should go on, read it "
                    "with LIMIT ALL, or set spark.sql.cteRecursionRowLimit.",
                    *node->max_rows),
        node.origin());
  }
};

}  // namespace

// RunCommonTables: keeps a shared query's rows for its other uses, and runs a recursion by levels.
GRAFT_RULE_TO(RunCommonTables, Operator, .mandatory = true) {
  GRAFT_CASE((id, columns, child), SharedExec(id, columns, child)) {
    return reader_of(kept_table(id, ProjectExec(columns, child), context), context);
  };
  GRAFT_CASE((ids, definitions, body), KeepExec(ids, definitions, body)) {
    for (size_t i = 0; i < definitions.size(); ++i) kept_table(ids.at(i), definitions[i], context);
    return context.get<Execution>().prepare(body);
  };
  GRAFT_CASE((id, output), KeptExec(id, output)) {
    auto& tables = context.get<KeptRows>().shared;
    const auto found = tables.find(id);
    if (found == tables.end() || found->second.types != types_of(output)) {
      throw Error("INVALID_PLAN", "A Kept has no definition above it with the same types.");
    }
    return reader_of(found->second, context);
  };
  GRAFT_CASE((node), node = RecursionExec.where()) {
    auto& execution = context.get<Execution>();
    return Recurse{node, execution, context.get<KeptRows>(), execution.prepare(node->anchor),
                   execution.prepare(node->step)};
  };
  GRAFT_CASE((id), WorkingTableExec(id, _)) {
    return [id, &kept = context.get<KeptRows>(), &execution = context.get<Execution>()](Sink sink) {
      give(kept.levels[id], execution, sink);
    };
  };
}

}  // namespace graft
