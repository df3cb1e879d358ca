#pragma once

#include <absl/container/node_hash_map.h>

#include <bitset>
#include <deque>
#include <optional>

#include "graft/algebra/algebra.h"
#include "graft/planner/cost/ranges.h"
#include "graft/planner/cost/tables.h"

namespace graft::planner {

// Reads the figures of relations, and tries conjuncts on their samples, each only once.
class Sampler {
 public:
  struct Outcome {
    size_t rows = 0;
    std::bitset<batch_capacity> kept;
    Stretch stretch{};  // that has all of those
  };

  // Its columns point into this object.
  Estimate estimate(const ScanNode& scan, const Context& context);

  // Null if there is no sample, or the conjunct is not one to run ahead of time.
  const Outcome* run(const Expr& conjunct, const ScanNode& scan, Context& context);

 private:
  absl::node_hash_map<Expr, std::optional<Outcome>> outcomes_;
  std::deque<TableFigures> tables_;
  std::deque<SampledColumn> columns_;
};

}  // namespace graft::planner
