#pragma once

#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "graft/algebra/data/column.h"
#include "graft/runtime/interpreter/computation.h"
#include "graft/runtime/interpreter/partial.h"
#include "graft/runtime/interpreter/program.h"

namespace graft::interpreter {

// One thread's run of a Program on one batch. What its roots share is computed once.
class Evaluation {
 public:
  Evaluation(const Program& program, const Batch& batch) : program_(program), batch_(batch) {}

  // Row i of the result is the root's value for rows[i].
  Column result(size_t root, Selection rows);

 private:
  struct Shared {
    Memo memo;
    uint32_t finished_uses = 0;
  };

  // Each of these takes at least one row.
  Computation value(StepId id, Selection rows);
  Computation shared_value(StepId id, Selection rows);
  Computation compute(const Step& step, Selection rows);
  Column leaf(const Step& step, Selection rows) const;
  Computation run_kernel(const Step& step, Selection rows);
  Computation connective(const Step& step, Selection rows, bool decisive);
  Computation case_when(const Step& step, Selection rows);
  Computation coalesce(const Step& step, Selection rows);
  Computation pass_on_error(const Step& step, Selection rows);

  Subset without_nulls(const Step& step, std::span<const Column> arguments, Selection rows) const;

  const Program& program_;
  const Batch& batch_;
  size_t root_rows_ = 0;
  absl::node_hash_map<StepId, Shared> shared_;
};

}  // namespace graft::interpreter
