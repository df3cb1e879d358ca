#include "graft/runtime/interpreter/filter/row_filter.h"

#include <absl/container/inlined_vector.h>

#include <optional>

#include "graft/algebra/expressions/utilities.h"
#include "graft/runtime/interpreter/evaluation.h"

namespace graft::interpreter {
namespace {

Selection keep_true(Selection rows, const Column& values, uint32_t* out) {
  const Truths truths(values);
  size_t kept = 0;
  for (size_t i = 0; i < rows.size; ++i) {
    out[kept] = rows[i];
    kept += truths.is(true, i) ? 1 : 0;
  }
  return kept == rows.size ? rows : Selection{out, kept};
}

}  // namespace

RowFilter::Stages::Stages(const Expr& condition) {
  Exprs stage;
  const auto close = [&] {
    if (stage.empty()) return;
    if (stage.size() > 1) stage = merge_by_column(stage, true);
    conjuncts.insert(conjuncts.end(), stage.begin(), stage.end());
    ends.push_back(conjuncts.size());
    stage.clear();
  };
  for (const Expr& conjunct : graft::conjuncts(without_alias(condition))) {
    const bool keeps_its_place = can_fail(conjunct) || !deterministic(conjunct);
    if (keeps_its_place) close();
    stage.push_back(conjunct);
    if (keeps_its_place) close();
  }
  close();
}

RowFilter::RowFilter(const Expr& condition, Context& context)
    : stages_(condition), program_(stages_.conjuncts, context) {
  for (const Expr& conjunct : stages_.conjuncts) {
    mask_filters_.push_back(plan_mask_filter(conjunct));
    if (mask_filters_.back()) mask_filters_.back()->bind(context);
  }
}

Selection RowFilter::select(const Batch& batch, Selection rows, uint32_t* out) const {
  Evaluation evaluation(program_, batch);
  size_t next = 0;
  for (const size_t end : stages_.ends) {
    std::optional<RowMask> mask;
    absl::InlinedVector<size_t, 8> to_evaluate;
    for (; next < end; ++next) {
      const MaskFilter* test = mask_filters_[next].get();
      if (!test || batch.size > batch_capacity || !test->suits(batch, rows.size)) {
        to_evaluate.push_back(next);
        continue;
      }
      if (!mask) mask.emplace(batch.size, rows);
      test->narrow(batch, *mask);
      if (mask->empty()) return {out, 0};
    }
    if (const size_t count = mask ? mask->count() : rows.size; count < rows.size) {
      rows = mask->list(count, out);
    }
    for (const size_t conjunct : to_evaluate) {
      rows = keep_true(rows, evaluation.result(conjunct, rows), out);
      if (rows.size == 0) return rows;
    }
  }
  return rows;
}

}  // namespace graft::interpreter
