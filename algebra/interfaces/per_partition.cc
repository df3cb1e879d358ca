#include "graft/algebra/interfaces/per_partition.h"

#include <cmath>
#include <utility>

namespace graft {
namespace {

thread_local const Task* running_task = nullptr;

}  // namespace

RunningTask::RunningTask(const Task& task) : outer_(std::exchange(running_task, &task)) {}
RunningTask::~RunningTask() { running_task = outer_; }
const Task* RunningTask::of_this_thread() { return running_task; }

uint64_t PartitionNumbers::of(const Task& task) {
  const uint64_t index = std::llround(task.progress() * static_cast<double>(task.morsel_count()));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(first_morsel_, task.morsel() - index) != task.morsel() - index) {
    first_number_ = std::exchange(end_, end_ + task.morsel_count());
  }
  return first_number_ + index;
}

}  // namespace graft
