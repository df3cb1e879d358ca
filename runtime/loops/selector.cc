#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/runtime/loops/compiled_tier.h"
#include "graft/runtime/loops/loops.h"

namespace graft {
namespace {

// A condition as the conjuncts that the interpreter's vector loops test best, and the others.
struct Conjuncts {
  Conjuncts(const Expr& condition, CodegenMode mode) {
    // No conjunct overtakes one that can fail: which errors arise must not depend on the mode.
    bool may_go_first = mode == CodegenMode::automatic;
    for (const Expr& conjunct : conjuncts(condition)) {
      may_go_first = may_go_first && !can_fail(conjunct) && deterministic(conjunct);
      (may_go_first && has_fast_filter(conjunct) ? fast : rest).push_back(conjunct);
    }
  }

  Exprs fast;
  Exprs rest;
};

struct TieredFilter {
  TieredFilter(const Expr& condition, const Attributes& input, Context& context)
      : interpreter(condition, context),
        tier({LoopKind::select, deterministic(condition) ? Exprs{condition} : Exprs{}},
             deterministic(condition) ? Exprs{} : Exprs{condition}, input, context) {}

  Selection select(const Task& task, const Batch& batch, Selection rows, uint32_t* out) {
    if (const auto call = tier.prepare(batch, rows)) {
      size_t kept = 0;
      void* const outputs[] = {out, &kept};
      Arena arena;
      if ((*call)(outputs, arena) == rows.size)
        return kept == rows.size ? rows : Selection{out, kept};
    }
    return tier.interpret(task, [&] { return interpreter.select(batch, rows, out); });
  }

  Interpreter interpreter;
  CompiledTier tier;
};

}  // namespace

struct Selector::State {
  std::optional<Interpreter> fast;
  std::optional<TieredFilter> rest;
};

Selector::Selector(const Expr& condition, const Attributes& input, Context& context)
    : state_(std::make_shared<State>()) {
  const Conjuncts parts(bind_columns(condition, input), context.get<const Settings>().codegen());
  if (!parts.fast.empty()) state_->fast.emplace(conjunction(parts.fast), context);
  if (!parts.rest.empty()) state_->rest.emplace(conjunction(parts.rest), input, context);
}

Selection Selector::operator()(Task& task, const Batch& batch, Selection rows,
                               RowBuffer& out) const {
  auto& [fast, rest] = *state_;
  if (!fast) return rest ? rest->select(task, batch, rows, out.rows) : rows;
  if (!rest) return fast->select(batch, rows, out.rows);

  RowBuffer between;
  rows = fast->select(batch, rows, between.rows);
  if (rows.size != 0) rows = rest->select(task, batch, rows, out.rows);
  if (rows.rows != between.rows) return rows;
  std::copy_n(between.rows, rows.size, out.rows);
  return {out.rows, rows.size};
}

}  // namespace graft
