#pragma once

#include <cstdint>
#include <utility>

#include "graft/runtime/morsels_in_flight.h"
#include "graft/runtime/progress.h"
#include "graft/runtime/query.h"

namespace graft {

// Runs the pipelines of one query, one after another, each on all the workers.
class Scheduler {
 public:
  explicit Scheduler(Resources resources, JobProgress* progress = nullptr,
                     MorselsInFlight* in_flight = nullptr)
      : resources_(std::move(resources)), progress_(progress), in_flight_(in_flight) {}

  const Resources& resources() const { return resources_; }
  // As Execution::for_each_morsel. The first error stops every worker, and is thrown from here.
  void run(size_t morsels, absl::FunctionRef<void(Task&, size_t)> work);

 private:
  Resources resources_;
  JobProgress* progress_;
  MorselsInFlight* in_flight_;
  uint64_t morsels_so_far_ = 0;
};

}  // namespace graft
