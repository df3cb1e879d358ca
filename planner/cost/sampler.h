#pragma once

#include <absl/container/node_hash_map.h>

#include <bitset>
#include <optional>

#include "graft/algebra/algebra.h"

namespace graft::planner {

// Tries conjuncts on the samples of relations, each only once.
class Sampler {
 public:
  struct Outcome {
    size_t rows = 0;
    std::bitset<batch_capacity> kept;
  };

  // Null if there is no sample, or the conjunct is not one to run ahead of time.
  const Outcome* run(const Expr& conjunct, const ScanNode& scan, Context& context);

 private:
  absl::node_hash_map<Expr, std::optional<Outcome>> outcomes_;
};

}  // namespace graft::planner
