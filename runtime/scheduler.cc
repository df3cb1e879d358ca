#include "graft/runtime/scheduler.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/per_partition.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

// What the workers of one pipeline share.
struct Pipeline {
  uint64_t first_morsel;
  size_t morsels;
  const std::atomic<bool>* cancelled;
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error{};
};

class MorselTask final : public Task {
 public:
  MorselTask(Pipeline& pipeline, size_t worker, size_t index)
      : pipeline_(pipeline), worker_(worker), index_(index) {}

  size_t worker() const override { return worker_; }
  uint64_t morsel() const override { return pipeline_.first_morsel + index_; }
  double progress() const override {
    return static_cast<double>(index_) / static_cast<double>(pipeline_.morsels);
  }
  size_t morsel_count() const override { return pipeline_.morsels; }

  void stop_after_this() override { pipeline_.next = pipeline_.morsels; }
  void stop_now() override {
    stop_after_this();
    stopped_ = true;
  }
  bool wants_more() override {
    if (pipeline_.failed || (pipeline_.cancelled && *pipeline_.cancelled)) {
      throw Error("QUERY_CANCELLED", "The query was cancelled.");
    }
    return !stopped_;
  }

  void at_end(std::function<void(Task&)> step) override { last_steps_.push_back(std::move(step)); }
  void end() {
    // A step may add another.
    for (size_t done = 0; done < last_steps_.size();) std::exchange(last_steps_[done++], {})(*this);
  }

 private:
  Pipeline& pipeline_;
  size_t worker_;
  size_t index_;
  bool stopped_ = false;
  std::vector<std::function<void(Task&)>> last_steps_;
};

}  // namespace

void Scheduler::run(size_t morsels, absl::FunctionRef<void(Task&, size_t)> work) {
  if (morsels == 0) return;
  Pipeline pipeline{morsels_so_far_, morsels, resources_.cancelled};
  morsels_so_far_ += morsels;
  if (progress_) ++progress_->pipelines;
  resources_.workers.run(std::min(morsels, resources_.workers.size()), [&](size_t worker) {
    const MemoryBudget::Use budget(resources_.memory);
    const auto hold = [&](uint64_t morsel) {
      if (in_flight_) in_flight_->hold(worker, morsel);
    };
    hold(pipeline.first_morsel);
    try {
      for (size_t index = pipeline.next++; index < morsels; index = pipeline.next++) {
        hold(pipeline.first_morsel + index);
        MorselTask task(pipeline, worker, index);
        const RunningTask running(task);
        if (progress_) progress_->share.store(task.progress(), std::memory_order_relaxed);
        if (task.wants_more()) work(task, index);
        task.end();
      }
      hold(MorselsInFlight::none);
    } catch (...) {
      if (!pipeline.failed.exchange(true)) pipeline.error = std::current_exception();
    }
  });
  if (pipeline.error) std::rethrow_exception(pipeline.error);
}

}  // namespace graft
