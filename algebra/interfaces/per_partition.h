#pragma once

// For a function whose value depends on the rows before, such as a seeded rand(). With a state for
// each partition, it gives the same whichever threads run them.

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "graft/algebra/interfaces/operator.h"

namespace graft {

// Says which task a thread is running, while it lives.
class RunningTask {
 public:
  explicit RunningTask(const Task& task);
  RunningTask(const RunningTask&) = delete;
  RunningTask& operator=(const RunningTask&) = delete;
  ~RunningTask();

  // Null while a query is planned.
  static const Task* of_this_thread();

 private:
  const Task* outer_;
};

// Numbers one operator's partitions from 0. Task::morsel() counts through the whole query, and so
// depends on the rest of it. Threads may share it.
class PartitionNumbers {
 public:
  uint64_t of(const Task& task);

 private:
  std::mutex mutex_;
  std::optional<uint64_t> first_morsel_;  // of the latest source: a union has several
  uint64_t first_number_ = 0;
  uint64_t end_ = 0;
};

template <class State>
class PerPartition {
 public:
  // Of the partition that this thread is in. At first, it is `start(number)`.
  State& get(const auto& start) {
    const Task* task = RunningTask::of_this_thread();
    const uint64_t partition = task ? numbers_.of(*task) : 0;
    const std::scoped_lock lock(mutex_);
    auto& held = by_worker_[task ? task->worker() : 0];
    if (!held || held->first != partition) held.emplace(partition, start(partition));
    return held->second;
  }

 private:
  PartitionNumbers numbers_;
  std::mutex mutex_;
  std::map<size_t, std::optional<std::pair<uint64_t, State>>> by_worker_;
};

// The first partition has the seed itself, and no partition has that of a neighbouring seed's.
inline uint64_t seed_of_partition(uint64_t seed, uint64_t partition) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return seed + partition * golden_ratio;
}

}  // namespace graft
