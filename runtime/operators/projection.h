#pragma once

#include <optional>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/runtime/loops/loops.h"

namespace graft {

// Some rows of a batch.
struct Rows {
  Batch batch;
  Selection selection;
};

// Evaluates expressions over a child's columns. If they only pick columns, nothing is copied.
// Either way, the result's selection[i] holds the values for the input's rows[i].
class Projection {
 public:
  Projection(const Exprs& values, const Attributes& input, Context& context) {
    const Exprs bound = bind_columns(values, input);
    for (const Expr& value : bound) {
      if (const auto* column = value.as(InputColumn)) picked_.push_back(column->index);
    }
    if (picked_.size() != bound.size()) projector_.emplace(values, input, context);
  }

  Rows operator()(Task& task, const Batch& batch, Selection rows) const {
    if (projector_) return {(*projector_)(task, batch, rows), Selection::all(rows.size)};
    Rows result{{{}, batch.size}, rows};
    result.batch.columns.reserve(picked_.size());
    for (const uint32_t index : picked_) result.batch.columns.push_back(batch.columns[index]);
    return result;
  }

 private:
  std::vector<uint32_t> picked_;
  std::optional<Projector> projector_;
};

}  // namespace graft
