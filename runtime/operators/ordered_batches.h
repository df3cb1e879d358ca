#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "graft/runtime/per_worker.h"

namespace graft {

// Collects rows from all workers, and gives them back in their source's order.
class OrderedBatches {
 public:
  explicit OrderedBatches(const Execution& execution) : locals_(execution) {}

  void add(const Task& task, const Batch& batch, Selection rows) {
    locals_.of(task).emplace_back(task.morsel(), take(batch, rows));
  }

  std::vector<Batch> finish() {
    Numbered all;
    for (Numbered* local : locals_.all()) std::ranges::move(*local, std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Numbered::value_type::first);
    std::vector<Batch> batches;
    batches.reserve(all.size());
    for (auto& [morsel, batch] : all) batches.push_back(std::move(batch));
    return batches;
  }

 private:
  using Numbered = std::vector<std::pair<uint64_t, Batch>>;

  PerWorker<Numbered> locals_;
};

}  // namespace graft
