#include "graft/algebra/plans/extend.h"

#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"

namespace graft {
namespace {

// One new column. It sees only the columns that it reads, so the cost is not the batch's width.
struct Addition {
  Ordinals reads;
  Projection compute;
};

std::vector<Addition> additions_of(const Ref<ExtendExecKind>& extend, Context& context) {
  const Attributes& output = output_of(extend);
  absl::flat_hash_map<ColumnId, uint32_t> positions;
  for (const AttributeRef& column : output) positions.emplace(column->id, positions.size());
  std::vector<Addition> additions;
  for (const Expr& column : extend->columns) {
    Ordinals reads;
    Attributes inputs;
    for (const ColumnId id : references(column).ids()) {
      inputs.push_back(output[reads.emplace_back(positions.at(id))]);
    }
    additions.push_back({std::move(reads), Projection({column}, inputs, context)});
  }
  return additions;
}

}  // namespace

// RunExtend: adds columns, each of which may read those before it.
GRAFT_RULE_TO(RunExtend, Operator, .mandatory = true) {
  GRAFT_CASE((extend), extend = ExtendExec.where()) {
    return [additions = additions_of(extend, context),
            input = context.get<Execution>().prepare(extend->child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        const Selection all = Selection::all(rows.size);
        Batch extended = take(batch, rows);
        for (const auto& [reads, compute] : additions) {
          Batch read{{}, rows.size};
          for (const uint32_t position : reads) read.columns.push_back(extended.columns[position]);
          extended.columns.push_back(compute(task, read, all).batch.columns[0]);
        }
        sink(task, extended, all);
      });
    };
  };
}

}  // namespace graft
