// The operators that have no child.

#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/runtime/operators/operators.h"

namespace graft {
namespace {

// Operators index fixed buffers by row, and keep no null flags for a NOT NULL column, so a source
// that breaks its promises must be stopped here.
void check_batch(const ScanExecNode& scan, const Batch& batch) {
  const auto broken = [&](std::string_view what) {
    return Error("INVALID_SOURCE_DATA", fmt::format("{} gave {}.", scan.relation.name, what));
  };
  if (batch.size > batch_capacity) throw broken(fmt::format("a batch of {} rows", batch.size));
  if (batch.columns.size() != scan.output.size()) throw broken("the wrong number of columns");
  for (size_t i = 0; i < scan.output.size(); ++i) {
    const ColumnData& column = *batch.columns[i];
    const AttributeNode& expected = *scan.output[i];
    if (column.type != expected.type || column.size != batch.size) {
      throw broken(fmt::format("the wrong type or size for the column `{}`", expected.name));
    }
    if (expected.nullable || !column.nulls) continue;
    for (size_t row = 0; row < column.size; ++row) {
      if (column.is_null(row)) {
        throw broken(fmt::format("a NULL in the NOT NULL column `{}`", expected.name));
      }
    }
  }
}

Batch evaluate_rows(const Attributes& output, std::span<const Expr> rows, Context& context) {
  const auto& evaluator = context.get<const Evaluator>();
  Batch batch{{}, rows.size()};
  for (size_t i = 0; i < output.size(); ++i) {
    ColumnBuilder builder(output[i]->type);
    for (const Expr& row : rows) {
      const Expr& cell = row.as(Tuple)->values[i];
      const auto* literal = cell.as(Literal);
      builder.append(literal ? literal->value : evaluator.evaluate(cell, context));
    }
    batch.columns.push_back(builder.finish());
  }
  return batch;
}

}  // namespace

GRAFT_RULE_TO(RunScan, Operator, .mandatory = true) {
  GRAFT_CASE((scan), scan = ScanExec.where()) {
    return [scan, &context](Sink sink) {
      auto& execution = context.get<Execution>();
      const auto scanner = scan->relation->scan({scan->ordinals, scan->filters, context});
      execution.for_each_morsel(scanner->partitions(), [&](Task& task, size_t partition) {
        scanner->read(partition, [&](const Batch& batch) {
          check_batch(*scan, batch);
          if (batch.size != 0) sink(task, batch, Selection::all(batch.size));
          return task.wants_more();
        });
      });
    };
  };
}

GRAFT_RULE_TO(RunValues, Operator, .mandatory = true) {
  GRAFT_CASE((values), values = ValuesExec.where()) {
    return [values, &context](Sink sink) {
      // One morsel, because the context is for one thread.
      context.get<Execution>().for_each_morsel(1, [&](Task& task, size_t) {
        for (std::span<const Expr> rest = values->rows; !rest.empty() && task.wants_more();) {
          const size_t count = std::min(rest.size(), batch_capacity);
          sink(task, evaluate_rows(values->output, rest.first(count), context),
               Selection::all(count));
          rest = rest.subspan(count);
        }
      });
    };
  };
}

}  // namespace graft
