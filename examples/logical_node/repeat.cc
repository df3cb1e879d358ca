// A new operator, from its syntax down to machine code. It gives each row some number of times,
// with a new column that counts the copies from 1:
//   SELECT item, unit FROM orders REPEAT (quantity) AS unit

#include "graft/algebra/algebra.h"
#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/interfaces/code.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/algebra/interfaces/syntax.h"
#include "graft/runtime/loops/loops.h"

using namespace graft;

namespace repetition {

// `counter` is an Alias: it defines the new column, and its child is the number of copies.
GRAFT_NODE(Repeat, Plan, (Expr, counter), (Plan, child));
GRAFT_NODE(RepeatExec, Physical, (Expr, counter), (Physical, child));
// A bigint, or 0 for one that is NULL or negative.
GRAFT_NODE(Copies, Expr, (Expr, wanted));

// This is all that the built-in rules know of the node. By default, it needs only the columns that
// its expressions read, so the others can be pruned.
GRAFT_BEHAVIOUR(Repeat) {
  facts.output.push_back(to_attribute(node->counter));
  if (deterministic(node->counter)) facts.passes[0] = output_ids(node->child);
  facts.estimate_rows = [](std::span<const double> rows) { return 3 * rows[0]; };
}

GRAFT_BEHAVIOUR(RepeatExec) { facts.output.push_back(to_attribute(node->counter)); }

GRAFT_BEHAVIOUR(Copies) {
  facts.type = TypeId::bigint;
  facts.nullable = false;
  facts.function = "copies";
}

// The analyzer resolves the node's expressions against its child, and gives the alias an id.
Plan read_repeat(SqlCursor& in, const Plan& relation) {
  if (!in.accept("(")) return {};
  const Expr wanted = Cast(in.expression(), TypeId::bigint);
  in.expect(")");
  in.expect("AS");
  return Repeat(UnresolvedAlias(Copies(wanted), in.name()), relation);
}

GRAFT_RULE_TO(PlanRepeat, Candidate, .mandatory = true) {
  GRAFT_CASE((node, counter, child), node = Repeat(counter, child)) {
    return {RepeatExec(counter, PlanLater(child)), 2 * estimate(node, context).rows};
  };
}

// One row of `batch` may fill many batches, so this looks out for a LIMIT or a cancellation.
void send_copies(Task& task, const Batch& batch, Selection rows, const int64_t* copies, Sink sink) {
  std::vector<uint32_t> sources;
  ColumnBuilder counter(TypeId::bigint);
  const auto flush = [&] {
    Batch result = take(batch, {sources.data(), sources.size()});
    result.columns.push_back(counter.finish());
    sources.clear();
    sink(task, result, Selection::all(result.size));
  };
  for (size_t i = 0; i < rows.size; ++i) {
    for (int64_t copy = 1; copy <= copies[i]; ++copy) {
      sources.push_back(rows[i]);
      counter.append_slot(&copy);
      if (sources.size() < batch_capacity) continue;
      flush();
      if (!task.wants_more()) return;
    }
  }
  if (!sources.empty()) flush();
}

// The Projector runs the expression in the interpreter or as a compiled loop.
GRAFT_RULE_TO(RunRepeat, Operator, .mandatory = true) {
  GRAFT_CASE((copies, child), RepeatExec(Alias(copies, _, _), child)) {
    const Projector count({copies}, output_of(child), context);
    return [count, input = context.get<Execution>().prepare(child)](Sink sink) {
      input([&](Task& task, const Batch& batch, Selection rows) {
        const Column counts = flatten(count(task, batch, rows).columns[0]);
        send_copies(task, batch, rows, counts->slots<int64_t>(), sink);
      });
    };
  };
}

// The function sees NULLs, so compiled code could only call it once for each batch.
GRAFT_RULE_TO(LowerCopies, Code) {
  GRAFT_CASE((wanted), Copies(wanted), when(deterministic(wanted))) {
    const Value none = int64_t{0};
    const Flag positive = code::Is(lower(GreaterThan(wanted, Literal(none)), context), true);
    return code::If(positive, lower(wanted, context), code::Constant(none));
  };
}

Signature resolve_copies(const Arguments& arguments) {
  return {.parameters = arguments.as({TypeId::bigint}),
          .result = TypeId::bigint,
          .strict = false,
          .never_null = true,
          .can_fail = false};
}

KernelPtr bind_copies(const Binding& binding) {
  return builder_kernel(
      binding, Nulls::passed_in, [](ColumnBuilder& out, std::span<const Column> in, size_t row) {
        out.append(in[0]->is_null(row) ? 0 : std::max<int64_t>(in[0]->slots<int64_t>()[row], 0));
      });
}

}  // namespace repetition

GRAFT_PLUGIN(module) {
  using namespace repetition;
  claim_keyword(module, "REPEAT", {.after_relation = read_repeat});
  define_function(module, {"copies"}, resolve_copies, bind_copies);
  module.rule(PlanRepeat(), inside("Strategies"));
  module.rule(RunRepeat(), inside("Operators"));
  module.rule(LowerCopies(), before("LowerFunctions"));
}
