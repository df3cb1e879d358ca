#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/runtime/interpreter/filter/mask_filter.h"
#include "graft/runtime/interpreter/program.h"
#include "graft/trees/context.h"

namespace graft::interpreter {

// Interpreter::select().
class RowFilter {
 public:
  RowFilter(const Expr& condition, Context& context);
  Selection select(const Batch& batch, Selection rows, uint32_t* out) const;

 private:
  // Conjuncts are taken stage by stage, and within a stage in any order. One that can fail or is
  // not deterministic has a stage to itself.
  struct Stages {
    explicit Stages(const Expr& condition);

    Exprs conjuncts;
    std::vector<size_t> ends;
  };

  Stages stages_;
  Program program_;                                        // a root for each conjunct
  std::vector<std::unique_ptr<MaskFilter>> mask_filters_;  // the same; some are null
};

}  // namespace graft::interpreter
