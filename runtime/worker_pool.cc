#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <memory>
#include <optional>

#include "graft/runtime/query.h"

namespace graft {

struct WorkerPool::State {
  size_t size;
  std::optional<tbb::global_control> oversubscription;
  tbb::task_arena arena;
};

WorkerPool::WorkerPool(size_t threads) {
  const auto cores = static_cast<size_t>(tbb::info::default_concurrency());
  const size_t size = threads == 0 ? cores : threads;
  state_ = std::make_unique<State>(size, std::nullopt, tbb::task_arena(static_cast<int>(size)));
  if (size > cores) {
    state_->oversubscription.emplace(tbb::global_control::max_allowed_parallelism, size);
  }
}

WorkerPool::~WorkerPool() = default;

size_t WorkerPool::size() const { return state_->size; }

void WorkerPool::run(size_t count, absl::FunctionRef<void(size_t)> work) {
  // Small queries start no thread.
  if (count == 1) return work(0);
  state_->arena.execute([&] {
    tbb::task_group group;
    for (size_t worker = 1; worker < count; ++worker) group.run([work, worker] { work(worker); });
    group.run_and_wait([&] { work(0); });
  });
}

}  // namespace graft
