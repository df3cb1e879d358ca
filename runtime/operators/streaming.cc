// The operators that pass each batch on as it comes.

#include "graft/algebra/algebra.h"
#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"

namespace graft {
namespace {

// Each input batch goes through every projection.
Operator project(const Physical& child, const std::vector<Exprs>& lists, Context& context) {
  std::vector<Projection> projections;
  projections.reserve(lists.size());
  for (const Exprs& values : lists) projections.emplace_back(values, output_of(child), context);
  return [projections, input = context.get<Execution>().prepare(child)](Sink sink) {
    input([&](Task& task, const Batch& batch, Selection rows) {
      for (const Projection& projection : projections) {
        const Rows result = projection(task, batch, rows);
        sink(task, result.batch, result.selection);
      }
    });
  };
}

}  // namespace

// RunFilter: narrows each batch's selection to the rows that meet the condition.
GRAFT_RULE_TO(RunFilter, Operator, .mandatory = true) {
  GRAFT_CASE((condition, child), FilterExec(condition, child)) {
    auto& execution = context.get<Execution>();
    const Selector select(condition, output_of(child), context);
    return [select, &execution, input = execution.prepare(child)](Sink sink) {
      PerWorker<RowBuffer> buffers(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        const Selection kept = select(task, batch, rows, buffers.of(task));
        if (kept.size != 0) sink(task, batch, kept.size == rows.size ? rows : kept);
      });
    };
  };
}

// RunProject: computes columns.
GRAFT_RULE_TO(RunProject, Operator, .mandatory = true) {
  GRAFT_CASE((columns, child), ProjectExec(columns, child)) {
    return project(child, {columns}, context);
  };
}

// RunExpand: gives each row once for each projection, as grouping sets need.
GRAFT_RULE_TO(RunExpand, Operator, .mandatory = true) {
  GRAFT_CASE((projections, child), ExpandExec(_, projections, child)) {
    std::vector<Exprs> lists;
    for (const Expr& tuple : projections) lists.push_back(tuple.as(Tuple)->values);
    return project(child, lists, context);
  };
}

// RunUnion: gives the rows of each input in turn.
GRAFT_RULE_TO(RunUnion, Operator, .mandatory = true) {
  GRAFT_CASE((children), UnionExec(_, children)) {
    std::vector<Operator> inputs;
    for (const Physical& child : children)
      inputs.push_back(context.get<Execution>().prepare(child));
    return [inputs = std::move(inputs)](Sink sink) {
      for (const Operator& input : inputs) input(sink);
    };
  };
}

}  // namespace graft
