#pragma once

#include <absl/container/node_hash_map.h>

#include <vector>

#include "graft/algebra/interfaces/operator.h"

namespace graft {

// A service in the context of a running query: the rows that several of its operators read.
struct KeptRows {
  struct Table {
    std::vector<DataType> types;
    Operator compute;  // until it has run
    std::vector<Batch> batches{};
  };

  absl::node_hash_map<uint32_t, Table> shared;
  // The latest level of each recursion that is under way.
  absl::node_hash_map<uint32_t, std::vector<Batch>> levels;
};

}  // namespace graft
