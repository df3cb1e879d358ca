#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "graft/runtime/join/join_filter.h"
#include "graft/runtime/join/prober.h"
#include "graft/runtime/operators/operators.h"

namespace graft {
namespace {

struct HashJoin {
  Execution& execution;
  JoinSpec spec;
  Operator build;
  Operator probe;
  std::vector<std::pair<uint32_t, std::shared_ptr<JoinFilter>>> filters{};  // by key

  void operator()(Sink sink) const {
    JoinTable table(spec, execution);
    build([&](Task& task, const Batch& batch, Selection rows) {
      const auto [built, selection] = spec.build_columns(task, batch, rows);
      table.add(task, built.columns, selection);
      for (const auto& [key, filter] : filters) filter->add(task, built.columns[key], selection);
    });
    table.finish(execution);
    if (table.size() == 0 && (!spec.tracks_probe_rows() || spec.is(JoinMode::probe_semi))) return;
    for (const auto& [key, filter] : filters) filter->finish(execution);

    PerWorker<Prober> probers(execution);
    probe([&](Task& task, const Batch& batch, Selection rows) {
      probers.of(task, spec, table, sink).probe(task, batch, rows);
    });
    if (spec.tracks_build_rows()) give_build_rows(table, sink);
  }

  void give_build_rows(const JoinTable& table, Sink sink) const {
    constexpr size_t rows_per_morsel = 8 * batch_capacity;
    const bool wanted = spec.is(JoinMode::build_semi);
    const size_t morsels = (table.size() + rows_per_morsel - 1) / rows_per_morsel;
    execution.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
      std::vector<uint32_t> rows(batch_capacity);
      const size_t end = std::min(table.size(), (morsel + 1) * rows_per_morsel);
      for (size_t row = morsel * rows_per_morsel; row < end && task.wants_more();) {
        size_t count = 0;
        for (; row < end && count < batch_capacity; ++row) {
          rows[count] = static_cast<uint32_t>(row);
          count += table.is_marked(rows[count]) == wanted;
        }
        if (count != 0) sink(task, padded(table, {rows.data(), count}), Selection::all(count));
      }
    });
  }

  // Build rows, with NULLs for the probe side.
  Batch padded(const JoinTable& table, Selection rows) const {
    Batch batch{{}, rows.size};
    for (const JoinColumn& column : spec.output) {
      batch.columns.push_back(column.side == JoinColumn::Side::build
                                  ? table.read(column.index, rows)
                                  : repeat(Value::null(column.type), batch.size));
    }
    return batch;
  }
};

}  // namespace

// RunHashJoin: indexes one side by its keys, and probes it with the other.
GRAFT_RULE_TO(RunHashJoin, Operator, .mandatory = true) {
  GRAFT_CASE((node), node = HashJoinExec.where()) {
    auto& execution = context.get<Execution>();
    HashJoin join{execution, JoinSpec(*node, context), execution.prepare(node->build),
                  execution.prepare(node->probe)};
    for (uint32_t key = 0; key < node->keys.size(); ++key) {
      auto requested = context.get<JoinFilters>().extract({node->id, key});
      if (requested) join.filters.emplace_back(key, std::move(requested.mapped()));
    }
    return join;
  };
}

}  // namespace graft
