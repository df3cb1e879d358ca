#pragma once

#include <atomic>
#include <cstdint>

namespace graft {

// How far a job has come, for another thread to show. A service in the job's context.
struct JobProgress {
  // How many pipelines have started, and how much of the latest has been handed to the workers.
  std::atomic<uint32_t> pipelines = 0;
  std::atomic<double> share = 0;
};

}  // namespace graft
